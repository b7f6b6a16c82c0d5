#include "store/mirror.h"
#include "base/fs.h"
#include "commands/options.h"
#include "install/plan.h"
#include "machine/host.h"
#include "source/gcc.h"
#include "store/fetch.h"

#define INDEX_START "<!DOCTYPE html>\n<ul>\n"

/* Lets any static web server answer for a directory. */
static bool write_index(const char *dir, struct error *err)
{
	auto_strlist names = { 0 };
	auto_strbuf page = { 0 };
	path_list(dir, &names);
	strbuf_puts(&page, INDEX_START);
	strlist_each (name, &names)
		if (str_is_name(name) && !str_matches("index.html *.part", name))
			strbuf_printf(&page, "<li><a href=\"%s\">%s</a></li>\n", name, name);
	strbuf_puts(&page, "</ul>\n");
	auto_free char *path = path_join(dir, "index.html");
	if (!path_is_taken(path) || fs_starts_with(path, INDEX_START))
		return fs_write_text(path, strbuf_text(&page), 0644, err);
	report(REPORT_WARNING,
	       "'%s' stays, since cudaenv did not write it; a web server needs it to list the new files",
	       path);
	return true;
}

static bool write_indexes(const char *top, struct error *err)
{
	auto_strlist dirs = { 0 };
	path_glob(top, "*/redist", &dirs);
	path_glob(top, "redist/nccl", &dirs);
	path_glob(top, "redist/nccl/v*", &dirs);
	strlist_each (dir, &dirs)
		if (!write_index(dir, err))
			return false;
	return true;
}

static bool copy_archive(const struct settings *settings, struct component *component,
                         const char *top, uint64_t *fetched_bytes, struct error *err)
{
	if (source_route(component->source) != SOURCE_NVIDIA || component_is_local(component)) {
		error_set(err,
		          "%s comes from the source %s, and a mirror holds only NVIDIA's own files",
		          component->name, source_name(component->source));
		return error_hint(err,
		                  "for a locked project, run 'cudaenv lock --source nvidia' first");
	}
	const char *below = path_skip_parents(strstr(component->location, "://")
	                                              ? strstr(component->location, "/compute/") +
	                                                        strlen("/compute/")
	                                              : component->location,
	                                      NULL);
	/* What lies above the mirror goes to the top of the copy; see copied_manifest(). */
	auto_free char *path = path_join(top, below);
	bool fetched = false;
	struct stat st;
	if (!fetch_to_file(settings, component, path, &fetched, err))
		return false;
	*fetched_bytes += fetched && stat(path, &st) == 0 ? (uint64_t)st.st_size : 0;
	return true;
}

static char *copied_manifest(const struct settings *settings, const char *location,
                             struct error *err)
{
	static const char above[] = "\"../../../";
	char *text = mirror_read(settings, location, err);
	while (text && strstr(text, above))
		str_replace(&text, str_substitute(text, above, "\"../../"));
	return text;
}

/* The one that is asked for by name, or that the project has locked. */
static bool copy_compiler(struct source_query *query, const struct request *request,
                          const char *top, uint64_t *fetched, struct error *err)
{
	if (!request->own_gcc && !lockfile_platform(query->lock, query->platform)->compiler.count)
		return true;
	if (!request->gcc) {
		error_set(err, "a mirror needs the compiler's version");
		return error_hint(err, "write it as in '--with gcc@11'");
	}
	return sources_check_allowed(query->settings, SOURCE_GCC, err) &&
	       gcc_mirror(query, request->gcc, top, fetched, err);
}

static bool copy_release(struct context *context, const struct order *order,
                         const struct request *request, const char *top, struct error *err)
{
	const struct settings *settings = context->settings;
	struct goal goal = order_goal(order, context, request);
	auto_source_query query = { .settings = settings,
		                    .platform = host_platform(settings),
		                    .lock = goal.lock };
	auto_recipe recipe = { 0 };
	uint64_t fetched = 0;
	if (request->version.kind != SPEC_RANGE) {
		error_set(err, "'%s' is not a release", request->version.text);
		return error_hint(err, "'cudaenv versions --remote' lists them");
	}
	if (!plan_resolve(&query, &goal, &recipe, err))
		return false;
	array_each (component, &recipe.record.components)
		if (!copy_archive(settings, component, top, &fetched, err))
			return false;
	if (!copy_compiler(&query, request, top, &fetched, err))
		return false;
	/* Last, so that the directory never lists a release whose files are still to come. */
	strlist_each (location, &query.manifests) {
		auto_free char *text = copied_manifest(settings, location, err);
		auto_free char *path = path_join(top, location);
		if (!text || !fs_write_text(path, text, 0644, err))
			return false;
	}
	auto_free char *name = recipe_name(&recipe);
	auto_free char *size = str_size(fetched);
	if (!write_indexes(top, err))
		return false;
	ui_result("%s has CUDA %s (%s): %s%s", top, name, profile_name(recipe.record.profile),
	          fetched ? "fetched " : "nothing was missing", fetched ? size : "");
	return true;
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_free char *top = path_resolve(argument(call, 0));
	auto_order order = { 0 };
	auto_request extra = { 0 };
	strlist_remove(&call->arguments, 0);
	if (!sources_check_allowed(&call->settings, SOURCE_NVIDIA, err))
		return STATUS_FAILED;
	call->settings.sources = sources_chosen(&call->settings, SOURCE_NVIDIA);
	if (option(call, "platform"))
		str_replace(&call->settings.platform,
		            xasprintf("linux-%s", option(call, "platform")));
	if (!addition_options(&extra, call, err) || !order_of_call(&order, call, &extra, err))
		return STATUS_FAILED;

	array_each (request, &order)
		if (!copy_release(&call->context, &order, request, top, err))
			return STATUS_FAILED;
	return STATUS_DONE;
}

const struct command mirror_command = {
	.name = "mirror",
	.usage = "DIR [VERSION...]",
	.summary = "Fill a directory that serves installs without a network",
	.details =
	        "With no version, fetches what the project asks for. Files that are there already are kept. '--with gcc@11' adds that compiler, through a conda client. Elsewhere, set CUDAENV_MIRROR to that directory, or to any web server that serves it.",
	.options = (const struct command_option[]){ INSTALL_OPTIONS,
	                                            { "platform", "x86_64|sbsa|aarch64|ppc64le",
	                                              "fetch for another kind of machine" },
	                                            { 0 } },
	.fewest = 1,
	.most = ANY_NUMBER,
	.completes = ARGUMENTS_RELEASES,
	.run = run,
};
