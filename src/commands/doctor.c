#include "base/environ.h"
#include "base/path.h"
#include "build/relay.h"
#include "commands/command.h"
#include "doctor/build_log.h"
#include "doctor/diagnose.h"
#include "doctor/examine.h"
#include "machine/homes.h"
#include "machine/host.h"

#include <fcntl.h>
#include <unistd.h>

/* What is shown before the findings: labelled lines for people, and the same as JSON. */
struct overview {
	struct rows lines;
	json_t *json;
};

static void overview_release(struct overview *overview)
{
	rows_release(&overview->lines);
	json_decref(overview->json);
}

static PRINTF_LIKE(3, 4) void line(struct overview *overview, const char *label, const char *format,
                                   ...)
{
	va_list args;
	va_start(args, format);
	struct strlist *row = array_push(&overview->lines);
	strlist_add(row, label);
	strlist_take(row, xvasprintf(format, args));
	va_end(args);
}

static void tell_gpus(struct overview *overview, const struct driver *driver)
{
	json_t *gpus = json_array();
	array_each (gpu, &driver->gpus) {
		auto_free char *label = xasprintf("GPU %td", gpu - driver->gpus.items);
		line(overview, label, "%s (sm_%d)", gpu->name, gpu->sm);
		json_array_append_new(
		        gpus, json_pack("{s:o,s:i}", "name", json_text(gpu->name), "sm", gpu->sm));
	}
	if (!driver->gpus.count)
		line(overview, "GPUs", "none visible");
	json_object_set_new(overview->json, "gpus", gpus);
}

static void tell_driver(struct overview *overview, const struct driver *driver)
{
	auto_free char *cuda = version_text(driver->cuda, 2);
	if (*cuda) {
		line(overview, "driver", "%s, for CUDA up to %s%s",
		     str_or(driver->release, "unknown release"), cuda,
		     driver->state == DRIVER_BROKEN ? "; not working" : "");
		line(overview, "",
		     "(nvidia-smi shows this limit as \"CUDA Version\"; it is no toolkit)");
	} else {
		line(overview, "driver", "%s",
		     driver->state == DRIVER_ABSENT ? "none" : "not working");
	}
	json_object_set_new(overview->json, "driver",
	                    driver->state == DRIVER_ABSENT
	                            ? json_null()
	                            : json_pack("{s:o,s:o,s:o}", "release",
	                                        json_text(driver->release), "cuda",
	                                        json_text(str_or(cuda, NULL)), "library",
	                                        json_text(driver->library)));
}

static void tell_toolkit(struct overview *overview, const struct observations *observed)
{
	const struct toolkit *toolkit = observed->toolkit;
	auto_free char *version = version_text(toolkit->version, 3);
	if (!toolkit->name) {
		line(overview, "toolkit", "none%s",
		     observed->unmet.message ? ": the choice cannot be met"
		                             : " ('cudaenv recommend' names one to install)");
		json_object_set_new(overview->json, "toolkit", json_null());
		return;
	}
	line(overview, "toolkit", "%s (%s), %s %s",
	     toolkit_is_chosen(observed) ? toolkit->name : version, toolkit->path,
	     toolkit_is_chosen(observed) ? "chosen by" : "the system's, found through",
	     observed->cause);
	json_object_set_new(overview->json, "toolkit",
	                    json_pack("{s:o,s:s,s:o,s:o}", "name", json_text(toolkit->name),
	                              "version", version, "path", json_text(toolkit->path),
	                              "chosen_by", json_text(observed->cause)));
}

static void tell_host(struct overview *overview, const struct observations *observed)
{
	auto_free char *title = observed->compiler.cxx ? compiler_title(&observed->compiler) : NULL;
	auto_free char *glibc = version_text(host_glibc(), 2);
	if (title)
		line(overview, "host compiler", "%s (%s)", title, observed->compiler.cxx);
	else
		line(overview, "host compiler", "%s",
		     observed->compiler_withheld ? "not examined, since it belongs to the project"
		                                 : "none");
	line(overview, "glibc", "%s", glibc);
	json_object_set_new(overview->json, "host_compiler",
	                    title ? json_pack("{s:s,s:o}", "name", title, "path",
	                                      json_text(observed->compiler.cxx))
	                          : json_null());
	json_object_set_new(overview->json, "glibc", json_text(glibc));
}

static void tell_frameworks(struct overview *overview, const struct observations *observed)
{
	json_t *list = json_array();
	for (const struct framework *each = NULL;
	     (each = frameworks_next(&observed->frameworks, each));) {
		auto_free char *title = framework_title(each);
		auto_free char *version = version_text(each->version, 3);
		auto_free char *cuda = version_text(each->cuda, 2);
		line(overview, json_array_size(list) ? "" : "frameworks", "%s", title);
		json_array_append_new(list, json_pack("{s:s,s:o,s:o,s:o}", "name",
		                                      framework_package(each->kind), "version",
		                                      json_text(str_or(version, NULL)), "cuda",
		                                      json_text(str_or(cuda, NULL)), "path",
		                                      json_text(each->evidence)));
	}
	if (!json_array_size(list))
		line(overview, "frameworks", "none");
	json_object_set_new(overview->json, "frameworks", list);
}

static void tell_libraries(struct overview *overview, const struct link_map *map)
{
	json_t *list = json_array();
	array_each (library, map) {
		if (library == map->items || !cuda_library(library->name))
			continue;
		const char *label = json_array_size(list) ? "" : "libraries";
		if (library->through)
			line(overview, label, "%s => %s (%s)", library->name, library->binary.path,
			     library->through);
		else
			line(overview, label, "%s => not found", library->name);
		json_array_append_new(list, json_pack("{s:o,s:o,s:o,s:o}", "name",
		                                      json_text(library->name), "path",
		                                      json_text(library->binary.path), "through",
		                                      json_text(library->through), "needed_by",
		                                      json_text(map->items[library->parent].name)));
	}
	if (!json_array_size(list))
		line(overview, "libraries",
		     "none of CUDA's (nvcc links the runtime in by default)");
	json_object_set_new(overview->json, "libraries", list);
}

static json_t *tell_code_of(struct overview *overview, const struct loaded *file, const char *label,
                            const struct driver *driver)
{
	auto_strlist names = { 0 };
	code_names(&file->binary, &names);
	auto_free char *all = strlist_join(&names, " ");
	json_t *uses = json_array();
	line(overview, label, "%s: %s", path_base(file->name), all);
	array_each (gpu, &driver->gpus) {
		const struct device_code *code = code_for_gpu(&file->binary, gpu->sm);
		auto_free char *name = code ? gpu_code_name(code->target) : NULL;
		line(overview, "", "  for GPU %td: %s%s", gpu - driver->gpus.items,
		     str_or(name, "nothing"),
		     code && code->target.kind == CODE_PTX ? ", PTX for the driver to compile"
		                                           : "");
		json_array_append_new(uses, json_text(name));
	}
	return json_pack("{s:o,s:o,s:o}", "file", json_text(file->binary.path), "targets",
	                 json_texts(&names), "for_gpus", uses);
}

static void tell_code(struct overview *overview, const struct link_map *map,
                      const struct driver *driver)
{
	json_t *list = json_array();
	array_each (file, map)
		if (binary_code(&file->binary)->count)
			json_array_append_new(list,
			                      tell_code_of(overview, file,
			                                   json_array_size(list) ? "" : "GPU code",
			                                   driver));
	if (!json_array_size(list))
		line(overview, "GPU code", "none");
	json_object_set_new(overview->json, "code", list);
}

static void look_at_machine(struct invocation *call, struct overview *overview,
                            struct findings *findings)
{
	auto_observations observed = { 0 };
	observe(&observed, &call->context);
	tell_gpus(overview, &observed.driver);
	tell_driver(overview, &observed.driver);
	tell_toolkit(overview, &observed);
	tell_host(overview, &observed);
	tell_frameworks(overview, &observed);
	diagnose(&observed, findings);
}

static bool look_at_file(struct invocation *call, struct overview *overview,
                         struct findings *findings, struct error *err)
{
	const char *name = argument(call, 0);
	auto_strlist env = { 0 };
	auto_link_map map = { 0 };
	auto_observations observed = { 0 };
	env_load(&env);
	auto_free char *on_path = strchr(name, '/') || path_exists(name)
	                                  ? NULL
	                                  : path_search(env_get(&env, "PATH"), name);
	const char *path = str_or(on_path, name);
	if (!link_map_make(&map, path, &env, call->settings.system_root, err))
		return error_hint(
		        err,
		        "name a program, a library or an object file; with no file, 'doctor' examines this machine");
	observe_machine(&observed, &call->context);
	line(overview, "file", "%s", path);
	json_object_set_new(overview->json, "file", json_text(path));
	tell_gpus(overview, &observed.driver);
	tell_driver(overview, &observed.driver);
	if (map.items[0].binary.loadable)
		tell_libraries(overview, &map);
	tell_code(overview, &map, &observed.driver);
	examine(&observed, &map, findings);
	return true;
}

static bool look_at_log(struct invocation *call, struct overview *overview,
                        struct findings *findings, struct error *err)
{
	const char *name = option(call, "log");
	auto_close int fd =
	        str_eq(name, "-") ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC);
	auto_strbuf tail = { 0 };
	if (fd < 0 || !tail_read(&tail, fd)) {
		error_errno(err, "cannot read '%s'", name);
		return error_hint(err,
		                  "name a file with the build's output, or '-' for standard input");
	}
	auto_observations observed = { 0 };
	observe_machine(&observed, &call->context);
	line(overview, "log", "%s", name);
	json_object_set_new(overview->json, "log", json_text(name));
	tell_toolkit(overview, &observed);
	build_log_explain(&(struct failed_build){ &call->context, .setup = &observed.setup },
	                  strbuf_text(&tail), tail.length, findings);
	if (!findings->count || findings_get(findings, "probe-failed"))
		diagnose_for_log(&call->context, &tail, findings);
	return true;
}

static void print_text(const struct overview *overview, const struct findings *findings,
                       const char *if_none)
{
	array_each (row, &overview->lines)
		ui_prose(15, "%-14s %s", row->items[0], row->items[1]);
	array_each (finding, findings) {
		putchar('\n');
		ui_prose(2, "%s [%s] %s", severity_name(finding->severity), finding->code,
		         finding->message);
		ui_fix(finding);
	}
	if (!findings_first(findings, SEVERITY_ERROR) &&
	    !findings_first(findings, SEVERITY_WARNING))
		printf("\n%s\n", if_none);
}

static enum status run(struct invocation *call, struct error *err)
{
	CLEANUP(overview_release) struct overview overview = { .json = json_object() };
	auto_findings findings = { 0 };
	if (option(call, "log") && argument(call, 0))
		return usage_error(call, err, "name a program or a log, and not both");
	if (option(call, "log")) {
		if (!look_at_log(call, &overview, &findings, err))
			return STATUS_FAILED;
	} else if (!argument(call, 0))
		look_at_machine(call, &overview, &findings);
	else if (!look_at_file(call, &overview, &findings, err))
		return STATUS_FAILED;
	json_object_set_new(overview.json, "findings", json_findings(&findings));
	if (option(call, "json"))
		ui_json(json_incref(overview.json));
	else
		print_text(&overview, &findings,
		           option(call, "log") ? "no known cause was found in it"
		                               : "no problem found");
	return status_of(!findings_first(&findings, SEVERITY_ERROR));
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[FILE | --log FILE]",
	.summary = "Diagnose this machine, one program, or a failed build",
	.details =
	        "Shows the GPUs, driver, toolkit, compiler and Python frameworks, then what is wrong, worst first, each with a fix. With a program or a .so, shows where its CUDA libraries would come from, and whether it has code for the GPU. Changes nothing. The status is 1 if there is an error. 'man cudaenv-doctor' explains each code.",
	.options =
	        (const struct command_option[]){
	                { "log", "FILE",
	                  "explain a failed build from its output; - is standard input" },
	                OPTION_JSON,
	                { 0 } },
	.most = 1,
	.run = run,
};
