/* The frameworks that requirements.txt and pyproject.toml pin. */
#include "base/fs.h"
#include "project/frameworks.h"

enum {
	FILE_LIMIT = 4 << 20,
	INCLUDE_DEPTH = 3,
};

struct reading {
	struct frameworks pins;
	struct version index_cuda; /* of a package index such as .../whl/cu118 */
	bool index_cpu;
	struct strlist files;
};

/* Which framework a distribution is; cuda is set if its name tells. */
static bool identify(struct framework *pin, const char *name)
{
	static const char *const patterns[] = { "torch", "tensorflow tensorflow-gpu",
		                                "jax jaxlib jax-cuda[0-9]*", "cupy-cuda[0-9]*" };
	for (pin->kind = 0; pin->kind < FRAMEWORK_KINDS; pin->kind++) {
		if (str_matches(patterns[pin->kind], name)) {
			pin->cuda = cuda_of_tag(str_or(strstr(name, "cuda"), ""));
			return true;
		}
	}
	return false;
}

/* The version that an installer would take, if the clauses bound it from above. */
static struct version pinned_version(const char *clauses)
{
	const char *exact = strstr(clauses, "==");
	const char *below = strchr(clauses, '<');
	const char *near = strchr(clauses, '~');
	const char *at = exact ? exact : below ? below : near ? near : clauses;
	const char *number = at + (exact || below || near ? strspn(at, "=<~") : 0);
	struct version version = version_of(number);
	if (!exact && below && below[1] != '=') {
		while (version.count > 1 && !version.part[version.count - 1])
			version.count--;
		if (version.count > 1)
			version.part[version.count - 1]--;
	} else if (str_after(at, "~=") && version.count) {
		version.part[--version.count] = 0;
	}
	return version.count > 1 ? version : version_of(NULL);
}

/* Reads one requirement, in lower case and without blanks: torch==2.1.2+cu118, jax[cuda12]. */
static void read_requirement(struct reading *reading, const char *text, const char *place)
{
	auto_free char *raw =
	        xstrndup(text, strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_"));
	auto_free char *name = str_substitute(raw, "_", "-");
	const char *marker = text + strcspn(text, ";");
	auto_free char *rest = xstrndup(text + strlen(raw), (size_t)(marker - text) - strlen(raw));
	struct framework pin = { 0 };
	if (!identify(&pin, name) || str_matches("*==?darwin* *==?win* *!=?linux*", marker))
		return;
	const char *extras_end = strchr(rest, ']');
	const char *clauses = extras_end ? extras_end + 1 : rest;
	const char *tag = str_or(strstr(rest, "+cu"), strstr(rest, "[cuda"));
	pin.version = pinned_version(clauses + strspn(clauses, "("));
	pin.cuda = tag ? cuda_of_tag(tag + 1) : pin.cuda;
	pin.cpu_only = strstr(rest, "+cpu") != NULL;

	/* jax, jaxlib and the plugin each tell a part. */
	const struct framework *earlier = &reading->pins.of[pin.kind];
	if (earlier->evidence && !pin.version.count)
		pin.version = earlier->version;
	if (earlier->evidence && !pin.cuda.count && !pin.cpu_only)
		pin.cuda = earlier->cuda;
	if (earlier->evidence && earlier->cuda.count && pin.cpu_only)
		return;
	pin.evidence = xstrdup(place);
	frameworks_put(&reading->pins, pin);
}

/* Requirements are quoted strings, or for Poetry: torch = "2.1.2", torch = {version = "2.1.2"}. */
static void read_toml_line(struct reading *reading, const char *line, const char *place)
{
	auto_strlist pieces = { 0 };
	const char *first_quote = line + strcspn(line, "\"'");
	if (!*first_quote)
		return;
	strlist_split(&pieces, line, *first_quote);
	for (size_t i = 1; i < pieces.count; i += 2)
		read_requirement(reading, pieces.items[i], place);

	const char *key = pieces.items[0];
	if (!str_matches("*= *={version=", key) || pieces.count < 2)
		return;
	const char *extra = strstr(line, "extras=[");
	auto_free char *requirement =
	        xasprintf("%.*s[%.6s]%s", (int)strcspn(key, "="), key,
	                  extra && extra[8] ? extra + 9 : "", pieces.items[1]);
	read_requirement(reading, requirement, place);
}

static char *squeezed(const char *line)
{
	auto_strlist words = { 0 };
	auto_free char *code = xstrndup(line, strcspn(line, "#"));
	strlist_words(&words, code, " \t\r");
	return str_lower(strlist_join(&words, ""));
}

static void read_file(struct reading *reading, const char *path, int depth);

static void follow_include(struct reading *reading, const char *path, const char *line, int depth)
{
	auto_strlist words = { 0 };
	strlist_words(&words, line, " \t\r=");
	if (words.count < 2 || !str_has_word("-r --requirement -c --constraint", words.items[0]))
		return;
	auto_free char *dir = path_parent(path);
	auto_free char *other = path_join(dir, words.items[1]);
	auto_free char *real = path_resolve(other);
	if (depth < INCLUDE_DEPTH && !strlist_has(&reading->files, real))
		read_file(reading, real, depth + 1);
}

static void read_file(struct reading *reading, const char *path, int depth)
{
	auto_free char *text = fs_read_text(path, FILE_LIMIT);
	auto_strlist lines = { 0 };
	strlist_add(&reading->files, path);
	strlist_split(&lines, text, '\n');
	for (size_t i = 0; i < lines.count; i++) {
		auto_free char *line = squeezed(lines.items[i]);
		auto_free char *place = xasprintf("%s:%zu", path, i + 1);
		const char *index = strstr(line, "/whl/cu");
		if (index)
			reading->index_cuda = cuda_of_tag(index + strlen("/whl/"));
		reading->index_cpu = reading->index_cpu || strstr(line, "/whl/cpu");
		if (str_ends(path, ".toml"))
			read_toml_line(reading, line, place);
		else if (*line == '-')
			follow_include(reading, path, lines.items[i], depth);
		else
			read_requirement(reading, line, place);
	}
}

static bool answers(const struct framework *installed, const struct framework *pin)
{
	return installed->evidence && !installed->cpu_only &&
	       (!pin->version.count || version_begins(installed->version, pin->version)) &&
	       (!pin->cuda.count || version_begins(installed->cuda, pin->cuda));
}

void frameworks_pinned(struct frameworks *set, const struct workspace *workspace)
{
	static const char *const names[] = { "pyproject.toml", "requirements.txt" };
	struct reading reading = { 0 };
	auto_strlist dirs = { 0 };
	workspace_dirs(workspace, &dirs);
	for (size_t d = dirs.count; d-- > 0;) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			auto_free char *path = path_join(dirs.items[d], names[i]);
			read_file(&reading, path, 0);
		}
	}
	struct framework *torch = &reading.pins.of[FRAMEWORK_TORCH];
	if (!torch->cuda.count && !torch->cpu_only) {
		torch->cuda = reading.index_cuda;
		torch->cpu_only = reading.index_cpu && !torch->cuda.count;
	}
	for (size_t i = 0; i < FRAMEWORK_KINDS; i++) {
		struct framework pin = reading.pins.of[i];
		/* JAX is for the CPU unless CUDA is asked for. */
		bool binds = pin.cuda.count || (pin.version.count && i != FRAMEWORK_JAX);
		if (pin.evidence && binds && !answers(&set->of[i], &pin)) {
			pin.evidence = xstrdup(pin.evidence);
			frameworks_put(set, pin);
		}
	}
	frameworks_release(&reading.pins);
	strlist_release(&reading.files);
}
