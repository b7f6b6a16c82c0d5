#include "base/findings.h"

#include "base/text.h"

struct finding *findings_add(struct findings *list, enum severity severity, const char *code,
                             const char *format, ...)
{
	struct finding *finding = array_push(list);
	va_list args;
	va_start(args, format);
	*finding = (struct finding){ severity, xstrdup(code), xvasprintf(format, args),
		                     .fix = xstrdup("") };
	va_end(args);
	return finding;
}

void finding_fix(struct finding *finding, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	str_replace(&finding->fix, xvasprintf(format, args));
	finding->fix_is_command = false;
	va_end(args);
}

void finding_fix_by_shell(struct finding *finding, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	str_replace(&finding->fix, xvasprintf(format, args));
	finding->fix_is_command = true;
	va_end(args);
}

void finding_copy_fix(struct finding *to, const struct finding *from)
{
	finding_fix(to, "%s", from->fix);
	to->fix_is_command = from->fix_is_command;
}

void finding_add_command(struct finding *finding, const char *const *words, size_t count)
{
	struct strlist *command = array_push(&finding->remedy);
	for (size_t i = 0; i < count; i++)
		if (words[i])
			strlist_add(command, words[i]);
}

void finding_spell_remedy(struct finding *finding)
{
	struct strbuf text = { 0 };
	array_each (command, &finding->remedy) {
		for (size_t i = 0; i < command->count; i++) {
			/* An equals sign is special in the first word only. */
			auto_free char *probe =
			        str_substitute(command->items[i], i ? "=" : "", "-");
			auto_free char *quoted = str_shell_quote(probe);
			auto_free char *word = str_eq(probe, quoted)
			                               ? xstrdup(command->items[i])
			                               : str_shell_quote(command->items[i]);
			strbuf_printf(&text, "%s%s", i ? " " : "", word);
		}
		strbuf_puts(&text, command + 1 < finding->remedy.items + finding->remedy.count
		                           ? " && "
		                           : "");
	}
	str_replace(&finding->fix, strbuf_detach(&text));
	finding->fix_is_command = true;
}

struct finding *findings_add_copy(struct findings *out, const struct finding *finding)
{
	struct finding *copy =
	        findings_add(out, finding->severity, finding->code, "%s", finding->message);
	finding_copy_fix(copy, finding);
	array_each (command, &finding->remedy)
		finding_add_command(copy, (const char *const *)command->items, command->count);
	return copy;
}

const struct finding *findings_first(const struct findings *list, enum severity severity)
{
	array_each (finding, list)
		if (finding->severity == severity)
			return finding;
	return NULL;
}

const struct finding *findings_get(const struct findings *list, const char *code)
{
	array_each (finding, list)
		if (str_eq(finding->code, code))
			return finding;
	return NULL;
}

void findings_release(struct findings *list)
{
	array_each (finding, list) {
		free(finding->code);
		free(finding->message);
		free(finding->fix);
		rows_release(&finding->remedy);
	}
	free(list->items);
	*list = (struct findings){ 0 };
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "error", "warning", "note" };
	return names[severity];
}
