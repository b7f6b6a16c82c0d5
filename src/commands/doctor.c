#include "advise/diagnose.h"
#include "advise/examine.h"
#include "advise/installation.h"
#include "base/environ.h"
#include "base/path.h"
#include "commands/command.h"
#include "machine/host.h"

/* What is shown before the findings: labelled lines for people, and the same as JSON. */
struct account {
	struct rows lines;
	json_t *json;
};

static void account_release(struct account *account)
{
	rows_release(&account->lines);
	json_decref(account->json);
}

static PRINTF_LIKE(3, 4) void line(struct account *account, const char *label, const char *format,
                                   ...)
{
	va_list args;
	va_start(args, format);
	struct strlist *row = array_push(&account->lines);
	strlist_add(row, label);
	strlist_take(row, xvasprintf(format, args));
	va_end(args);
}

static void tell_gpus(struct account *account, const struct driver *driver)
{
	json_t *gpus = json_array();
	array_each (gpu, &driver->gpus) {
		auto_free char *label = xasprintf("GPU %td", gpu - driver->gpus.items);
		line(account, label, "%s (sm_%d)", gpu->name, gpu->sm);
		json_array_append_new(
		        gpus, json_pack("{s:o,s:i}", "name", json_text(gpu->name), "sm", gpu->sm));
	}
	if (!driver->gpus.count)
		line(account, "GPUs", "none visible");
	json_object_set_new(account->json, "gpus", gpus);
}

static void tell_driver(struct account *account, const struct driver *driver)
{
	auto_free char *cuda = version_text(driver->cuda, 2);
	if (*cuda) {
		line(account, "driver", "%s, for CUDA up to %s%s",
		     str_or(driver->release, "unknown release"), cuda,
		     driver->state == DRIVER_BROKEN ? "; not working" : "");
		line(account, "",
		     "(nvidia-smi shows this limit as \"CUDA Version\"; it is no toolkit)");
	} else {
		line(account, "driver", "%s",
		     driver->state == DRIVER_ABSENT ? "none" : "not working");
	}
	json_object_set_new(account->json, "driver",
	                    driver->state == DRIVER_ABSENT
	                            ? json_null()
	                            : json_pack("{s:o,s:o,s:o}", "release",
	                                        json_text(driver->release), "cuda",
	                                        json_text(str_or(cuda, NULL)), "library",
	                                        json_text(driver->library)));
}

static void tell_toolkit(struct account *account, const struct scene *scene)
{
	const struct toolkit *toolkit = scene->toolkit;
	auto_free char *version = version_text(toolkit->version, 3);
	if (!toolkit->name) {
		line(account, "toolkit", "none%s",
		     scene->unmet.message ? ": the choice cannot be met"
		                          : " ('cudaenv recommend' names one to install)");
		json_object_set_new(account->json, "toolkit", json_null());
		return;
	}
	line(account, "toolkit", "%s (%s), %s %s", scene_is_chosen(scene) ? toolkit->name : version,
	     toolkit->path, scene_is_chosen(scene) ? "chosen by" : "the system's, found through",
	     scene->cause);
	json_object_set_new(account->json, "toolkit",
	                    json_pack("{s:o,s:s,s:o,s:o}", "name", json_text(toolkit->name),
	                              "version", version, "path", json_text(toolkit->path),
	                              "chosen_by", json_text(scene->cause)));
}

static void tell_host(struct account *account, const struct scene *scene)
{
	auto_free char *title = scene->compiler.cxx ? compiler_title(&scene->compiler) : NULL;
	auto_free char *glibc = version_text(host_glibc(), 2);
	if (title)
		line(account, "host compiler", "%s (%s)", title, scene->compiler.cxx);
	else
		line(account, "host compiler", "%s",
		     scene->compiler_withheld ? "not examined, since it belongs to the project"
		                              : "none");
	line(account, "glibc", "%s", glibc);
	json_object_set_new(account->json, "host_compiler",
	                    title ? json_pack("{s:s,s:o}", "name", title, "path",
	                                      json_text(scene->compiler.cxx))
	                          : json_null());
	json_object_set_new(account->json, "glibc", json_text(glibc));
}

static void tell_frameworks(struct account *account, const struct scene *scene)
{
	json_t *list = json_array();
	for (const struct framework *each = NULL;
	     (each = frameworks_next(&scene->frameworks, each));) {
		auto_free char *title = framework_title(each);
		auto_free char *version = version_text(each->version, 3);
		auto_free char *cuda = version_text(each->cuda, 2);
		line(account, json_array_size(list) ? "" : "frameworks", "%s", title);
		json_array_append_new(list, json_pack("{s:s,s:o,s:o,s:o}", "name",
		                                      framework_package(each->kind), "version",
		                                      json_text(str_or(version, NULL)), "cuda",
		                                      json_text(str_or(cuda, NULL)), "path",
		                                      json_text(each->evidence)));
	}
	if (!json_array_size(list))
		line(account, "frameworks", "none");
	json_object_set_new(account->json, "frameworks", list);
}

static void tell_libraries(struct account *account, const struct link_map *map)
{
	json_t *list = json_array();
	array_each (library, map) {
		if (library == map->items || !cuda_library(library->name))
			continue;
		const char *label = json_array_size(list) ? "" : "libraries";
		if (library->through)
			line(account, label, "%s => %s (%s)", library->name, library->binary.path,
			     library->through);
		else
			line(account, label, "%s => not found", library->name);
		json_array_append_new(list, json_pack("{s:o,s:o,s:o,s:o}", "name",
		                                      json_text(library->name), "path",
		                                      json_text(library->binary.path), "through",
		                                      json_text(library->through), "needed_by",
		                                      json_text(map->items[library->parent].name)));
	}
	if (!json_array_size(list))
		line(account, "libraries", "none of CUDA's (nvcc links the runtime in by default)");
	json_object_set_new(account->json, "libraries", list);
}

static json_t *tell_code_of(struct account *account, const struct loaded *file, const char *label,
                            const struct driver *driver)
{
	auto_strlist names = { 0 };
	code_names(&file->binary, &names);
	auto_free char *all = strlist_join(&names, " ");
	json_t *uses = json_array();
	line(account, label, "%s: %s", path_base(file->name), all);
	array_each (gpu, &driver->gpus) {
		const struct device_code *code = code_for_gpu(&file->binary, gpu->sm);
		auto_free char *name = code ? code_name(code) : NULL;
		line(account, "", "  for GPU %td: %s%s", gpu - driver->gpus.items,
		     str_or(name, "nothing"),
		     code && code->ptx ? ", PTX for the driver to compile" : "");
		json_array_append_new(uses, json_text(name));
	}
	return json_pack("{s:o,s:o,s:o}", "file", json_text(file->binary.path), "targets",
	                 json_texts(&names), "for_gpus", uses);
}

static void tell_code(struct account *account, const struct link_map *map,
                      const struct driver *driver)
{
	json_t *list = json_array();
	array_each (file, map)
		if (file->binary.code.count)
			json_array_append_new(list,
			                      tell_code_of(account, file,
			                                   json_array_size(list) ? "" : "GPU code",
			                                   driver));
	if (!json_array_size(list))
		line(account, "GPU code", "none");
	json_object_set_new(account->json, "code", list);
}

static void look_at_machine(const struct invocation *call, struct account *account,
                            struct findings *findings)
{
	auto_scene scene = { 0 };
	scene_gather(&scene, &call->settings);
	tell_gpus(account, &scene.driver);
	tell_driver(account, &scene.driver);
	tell_toolkit(account, &scene);
	tell_host(account, &scene);
	tell_frameworks(account, &scene);
	diagnose(&scene, findings);
}

static bool look_at_file(const struct invocation *call, struct account *account,
                         struct findings *findings, struct error *err)
{
	const char *name = argument(call, 0);
	auto_strlist env = { 0 };
	auto_link_map map = { 0 };
	auto_scene scene = { 0 };
	env_load(&env);
	auto_free char *on_path = strchr(name, '/') || path_exists(name)
	                                  ? NULL
	                                  : path_search(env_get(&env, "PATH"), name);
	const char *path = str_or(on_path, name);
	if (!link_map_make(&map, path, &env, call->settings.system_root, err))
		return error_hint(
		        err,
		        "name a compiled program or a .so; with no file, 'doctor' examines this machine");
	scene_gather_machine(&scene, &call->settings);
	line(account, "file", "%s", path);
	json_object_set_new(account->json, "file", json_text(path));
	tell_gpus(account, &scene.driver);
	tell_driver(account, &scene.driver);
	tell_libraries(account, &map);
	tell_code(account, &map, &scene.driver);
	examine(&scene, &map, findings);
	return true;
}

/* Nothing is wrapped, so that a path or a fix can be copied whole. */
static void print_text(const struct account *account, const struct findings *findings)
{
	array_each (row, &account->lines)
		ui_prose(15, "%-14s %s", row->items[0], row->items[1]);
	array_each (finding, findings) {
		ui_prose(2, "\n%s [%s] %s", severity_name(finding->severity), finding->code,
		         finding->message);
		if (*finding->fix)
			ui_result("  fix: %s", finding->fix);
	}
	if (!findings_first(findings, SEVERITY_ERROR) &&
	    !findings_first(findings, SEVERITY_WARNING))
		ui_result("\nno problem found");
}

static enum status run(struct invocation *call, struct error *err)
{
	CLEANUP(account_release) struct account account = { .json = json_object() };
	auto_findings findings = { 0 };
	if (!argument(call, 0))
		look_at_machine(call, &account, &findings);
	else if (!look_at_file(call, &account, &findings, err))
		return STATUS_FAILED;
	json_object_set_new(account.json, "findings", json_findings(&findings));
	if (option(call, "json"))
		ui_json(json_incref(account.json));
	else
		print_text(&account, &findings);
	return status_of(!findings_first(&findings, SEVERITY_ERROR));
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[FILE]",
	.summary = "Diagnose this machine, or one program",
	.details =
	        "Shows the GPUs, driver, toolkit, compiler and Python frameworks, then what is wrong, worst first, each with a fix. With a program or a .so, shows where its CUDA libraries would come from, and whether it has code for the GPU. Changes nothing. The status is 1 if there is an error. 'man cudaenv-doctor' explains each code.",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.most = 1,
	.run = run,
};
