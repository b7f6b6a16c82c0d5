/* What the shells' completion runs: complete WORD... prints the candidates for the last word. */
#include "commands/command.h"
#include "select/toolkit.h"

static void add_versions(struct strlist *found, enum argument_kind kind,
                         const struct settings *settings)
{
	auto_toolkits toolkits = { 0 };
	const struct releases_table *releases = releases_table();
	if (kind == ARGUMENTS_INSTALLED && settings->root)
		toolkits_list(&toolkits, settings);
	array_each (toolkit, &toolkits)
		strlist_add_once(found, toolkit->name);
	for (size_t i = releases->count; kind == ARGUMENTS_RELEASES && i-- > 0;)
		strlist_add(found, releases->items[i].name);
	static const char *const words[] = { "", "latest system", "auto latest", "bash zsh fish" };
	strlist_words(found, words[kind], " ");
}

static void add_values(struct strlist *found, const struct command_option *option,
                       const char *prefix, const char *word)
{
	auto_strlist values = { 0 };
	if (strchr(option->value, '|'))
		strlist_words(&values, option->value, "|");
	if (str_eq(option->name, "with")) {
		array_each (part, parts_table())
			strlist_add(&values, part_is_driver(part) ? PART_GCC : part->name);
		array_each (library, libraries_table())
			strlist_add(&values, library->name);
	}
	const char *comma = strrchr(word, ',');
	strlist_each (value, &values)
		strlist_addf(found, "%.*s%s", comma ? (int)(comma + 1 - word) : (int)strlen(prefix),
		             comma ? word : prefix, value);
}

static void add_for_command(struct strlist *found, const struct command *command,
                            const char *before, const char *word, const struct settings *settings)
{
	for (const struct command_option *option = command->options; option && option->name;
	     option++) {
		auto_free char *plain = xasprintf("--%s", option->name);
		auto_free char *joined = xasprintf("--%s=", option->name);
		if (option->value && (str_eq(before, plain) || str_after(word, joined))) {
			strlist_release(found);
			add_values(found, option, str_eq(before, plain) ? "" : joined, word);
			return;
		}
		if (*word == '-')
			strlist_add(found, plain);
	}
	if (*word == '-')
		strlist_add(found, "--help");
	else
		add_versions(found, command->completes, settings);
}

static enum status run(struct invocation *call, struct error *err)
{
	(void)err;
	auto_strlist words = { 0 };
	auto_strlist found = { 0 };
	auto_error ignored = { 0 }; /* A message would garble the line that is being typed. */
	for (char **word = call->rest; *word; word++)
		strlist_add(&words, *word);
	report_listen(NULL);
	if (!settings_load(&call->settings, NULL, &ignored))
		settings_release(&call->settings);

	const char *last = words.count ? words.items[words.count - 1] : "";
	const struct command *command = words.count > 1 ? command_named(words.items[0]) : NULL;
	long dashes = strlist_find(&words, "--");
	if (words.count <= 1 || str_eq(words.items[0], "help")) {
		for (const struct command *const *row = commands; *row; row++)
			if ((*row)->summary)
				strlist_add(&found, (*row)->name);
	} else if (command && (dashes < 0 || (size_t)dashes == words.count - 1) &&
	           !(command->raw && words.count > 2)) {
		add_for_command(&found, command, words.items[words.count - 2], last,
		                &call->settings);
	}
	strlist_each (candidate, &found)
		if (str_after(candidate, last))
			ui_result("%s", candidate);
	return STATUS_DONE;
}

const struct command complete_command = {
	.name = "complete",
	.usage = "WORD...",
	.raw = true,
	.no_settings = true,
	.run = run,
};
