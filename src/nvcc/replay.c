#include "nvcc/replay.h"

/* These write, or say where to write, something besides the compiled file. */
static const char output_options[] =
        "-o --output-file -odir --output-directory -MF --dependency-output -MT --dependency-target-name "
        "-MD --generate-dependencies-with-compile -MMD --generate-nonsystem-dependencies-with-compile "
        "-MP --generate-dependency-targets -keep --keep -keep-dir --keep-dir -save-temps --save-temps "
        "-time --time -fdevice-time-trace --fdevice-time-trace -link --link";

static bool is_kept(const struct nvcc_call *call, const struct nvcc_option *option,
                    const struct strlist *sources)
{
	const char *word = option->words.items[0];
	auto_free char *name = xstrndup(word, strcspn(word, "="));
	if (call->origins.items[option->origin].variable || option->kind == OPTION_CCBIN)
		return false;
	if (option->kind == OPTION_INPUT)
		return strlist_has(sources, word);
	return !str_has_word(output_options, name);
}

void replay_arguments(const struct nvcc_call *call, struct strlist *arguments)
{
	auto_strlist sources = { 0 };
	nvcc_call_sources(call, &sources);
	array_each (option, &call->options)
		if (option->kind == OPTION_INPUT && str_matches(HOST_SOURCES, option->value))
			strlist_add(&sources, option->value);
	if (!sources.count || call->phase == PHASE_QUESTION)
		return;
	array_each (option, &call->options)
		for (size_t i = 0; i < option->words.count && is_kept(call, option, &sources); i++)
			strlist_add(arguments, option->words.items[i]);
	if (call->phase == PHASE_LINK)
		strlist_add(arguments, "-c");
}
