#include "store/mirror.h"

#include "base/fs.h"
#include "store/net.h"

#include <ctype.h>
#include <errno.h>

/* NVIDIA's largest manifest has under 100 kB. */
enum {
	TEXT_LIMIT = 8 << 20
};

static const char *base_of(const struct settings *settings)
{
	return str_or(settings->mirror, NVIDIA_MIRROR);
}

char *mirror_name(const struct settings *settings)
{
	return strstr(base_of(settings), "://") ? net_redact(base_of(settings))
	                                        : xstrdup(base_of(settings));
}

static char *percent_decoded(const char *text)
{
	struct strbuf out = { 0 };
	for (; *text; text++) {
		if (*text == '%' && isxdigit((unsigned char)text[1]) &&
		    isxdigit((unsigned char)text[2])) {
			strbuf_putc(&out, (char)strtoul((const char[]){ text[1], text[2], '\0' },
			                                NULL, 16));
			text += 2;
		} else {
			strbuf_putc(&out, *text);
		}
	}
	return strbuf_detach(&out);
}

char *mirror_file(const struct settings *settings, const char *location)
{
	const char *base = base_of(settings);
	const char *local = str_or(str_after(base, "file://localhost"), str_after(base, "file://"));
	if (*location == '/')
		return xstrdup(location);
	if (strstr(location, "://") || (!local && strstr(base, "://")))
		return NULL;
	auto_free char *dir = local ? percent_decoded(local) : xstrdup(base);
	return path_join(dir, location);
}

char *mirror_url(const struct settings *settings, const char *location)
{
	auto_free char *file = mirror_file(settings, location);
	if (file)
		return NULL;
	return strstr(location, "://") ? xstrdup(location) : path_join(base_of(settings), location);
}

static bool append(void *context, const char *data, size_t length, struct error *err)
{
	(void)err;
	strbuf_add(context, data, length);
	return true;
}

static bool explain_local(const struct settings *settings, struct error *err)
{
	auto_free char *top = mirror_file(settings, "");
	if (path_is_dir(top))
		return error_as(err, err->code == ENOENT ? ERROR_ABSENT : ERROR_FAILED);
	error_set(err, "the mirror '%s' is not a directory", base_of(settings));
	error_hint(err,
	           "set CUDAENV_MIRROR to a directory, or to an address that starts with https://");
	return error_as(err, ERROR_UNREACHABLE);
}

static char *download_text(const struct settings *settings, const char *location, long *http_status,
                           struct error *err)
{
	auto_strbuf text = { 0 };
	auto_free char *url = mirror_url(settings, location);
	struct transfer transfer = {
		.url = url, .limit = TEXT_LIMIT, .sink = append, .context = &text
	};
	net_start();
	bool done = net_transfer(settings, &transfer, err);
	*http_status = transfer.http_status;
	return done ? strbuf_detach(&text) : NULL;
}

char *mirror_read(const struct settings *settings, const char *location, struct error *err)
{
	auto_strbuf text = { 0 };
	auto_free char *file = mirror_file(settings, location);
	long http_status = 0;
	if (!file)
		return download_text(settings, location, &http_status, err);
	return fs_read(file, TEXT_LIMIT, &text, err) || explain_local(settings, err)
	               ? strbuf_detach(&text)
	               : NULL;
}

bool mirror_lacks(const struct settings *settings, const char *location)
{
	auto_free char *file = mirror_file(settings, location);
	if (file)
		return !path_exists(file);
	if (settings->offline || !settings->mirror) /* NVIDIA's own server has every file. */
		return false;
	auto_free char *url = mirror_url(settings, location);
	struct transfer transfer = { .url = url, .limit = INT64_MAX, .asks_only = true };
	auto_error answer = { 0 }; /* Any other failure comes again when the file is fetched. */
	net_start();
	return !net_transfer(settings, &transfer, &answer) && answer.kind == ERROR_ABSENT;
}

bool mirror_list(const struct settings *settings, const char *dir, struct strlist *names,
                 struct error *err)
{
	auto_free char *local = mirror_file(settings, dir);
	if (local)
		return path_list(local, names) || error_errno(err, "cannot read '%s'", local) ||
		       explain_local(settings, err);

	auto_free char *location = path_join(dir, "");
	long http_status = 0;
	auto_free char *page = download_text(settings, location, &http_status, err);
	if (!page && (err->kind == ERROR_ABSENT || http_status == HTTP_FORBIDDEN)) {
		/* Object stores serve no page for a directory. If this guess fails too, the first
		 * error is the one to give. */
		auto_error second = { 0 };
		str_replace(&location, path_join(dir, "index.html"));
		page = mirror_read(settings, location, &second);
	}
	if (!page)
		return false;
	error_release(err);
	auto_free char *decoded = percent_decoded(page);
	strlist_words(names, decoded, " \t\r\n<>\"'=/,");
	return true;
}

bool mirror_holds(const struct settings *settings, const char *location)
{
	auto_free char *file = mirror_file(settings, location);
	auto_strlist steps = { 0 }; /* the host, and the directories on it */
	size_t climbs = 0;
	path_skip_parents(location, &climbs);
	if (climbs && !file)
		strlist_words(&steps, str_after(strstr(base_of(settings), "://"), "://"), "/");
	return !climbs || climbs < steps.count;
}
