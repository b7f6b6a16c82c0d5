#include "choose/recommend.h"
#include "commands/command.h"

static void print_json(const struct recommendation *result)
{
	json_t *collision = result->version ? json_null()
	                                    : json_pack("{s:o,s:o,s:o}", "between",
	                                                json_texts(&result->colliding), "message",
	                                                json_text(result->problem), "fix",
	                                                json_text(result->change));
	ui_json(json_pack("{s:o,s:o,s:o,s:o}", "version", json_text(result->version), "cudnn",
	                  json_text(result->cudnn), "reasons", json_texts(&result->reasons),
	                  "collision", collision));
}

static void print_text(const struct recommendation *result)
{
	if (result->version)
		ui_result("CUDA %s%s%s", result->version, result->cudnn ? ", with cuDNN " : "",
		          str_or(result->cudnn, ""));
	strlist_each (reason, &result->reasons)
		ui_prose(4, "  - %s", reason);
	if (result->version && result->cudnn)
		report(REPORT_INFO,
		       "to get it, run 'cudaenv install %s'; '--with cudnn@%s' adds cuDNN",
		       result->version, result->cudnn);
	else if (result->version)
		report(REPORT_INFO, "to get it, run 'cudaenv install %s'", result->version);
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_needs needs = { 0 };
	auto_recommendation result = { 0 };
	auto_strlist gpus = { 0 };
	auto_strlist frameworks = { 0 };
	option_list(call, "gpu", &gpus);
	option_list(call, "framework", &frameworks);
	if (!needs_gather(&needs, &call->settings,
	                  &(struct described){ gpus, option(call, "driver"), frameworks }, err))
		return STATUS_FAILED;
	recommend(&result, &needs, &call->settings);
	(option(call, "json") ? print_json : print_text)(&result);
	if (result.version)
		return STATUS_DONE;
	error_set(err, "%s", result.problem);
	error_hint(err, "%s", result.change);
	return STATUS_FAILED;
}

const struct command recommend_command = {
	.name = "recommend",
	.usage = "[--gpu GPU] [--driver VERSION] [--framework NAME]",
	.summary = "Say which CUDA version to use, and why",
	.details =
	        "It is the newest release that fits every GPU, the driver, a host compiler that can be had, and the frameworks that are installed or pinned here. If there is none, the status is 1, and it names what collides. --gpu or --driver plans for another machine. Works offline.",
	.options =
	        (const struct command_option[]){
	                { "gpu", "GPU",
	                  "a compute capability such as 8.9, or a model; may be repeated" },
	                { "driver", "VERSION", "a driver, such as 535.104.05" },
	                { "framework", "NAME@VERSION",
	                  "such as torch@2.3, in place of those found; 'none' leaves them out" },
	                OPTION_JSON,
	                { 0 } },
	.run = run,
};
