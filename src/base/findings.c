#include "base/findings.h"

#include "base/text.h"

struct finding *findings_add(struct findings *list, enum severity severity, const char *code,
                             const char *format, ...)
{
	struct finding *finding = array_push(list);
	va_list args;
	va_start(args, format);
	*finding =
	        (struct finding){ severity, xstrdup(code), xvasprintf(format, args), xstrdup("") };
	va_end(args);
	return finding;
}

void finding_fix(struct finding *finding, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	str_replace(&finding->fix, xvasprintf(format, args));
	va_end(args);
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
	}
	free(list->items);
	*list = (struct findings){ 0 };
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "error", "warning", "note" };
	return names[severity];
}
