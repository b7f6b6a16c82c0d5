#include "base/report.h"

static const struct listener *current;

const struct listener *report_listen(const struct listener *listener)
{
	const struct listener *before = current;
	current = listener;
	return before;
}

bool report_is_heard(void)
{
	return current != NULL;
}

void report(enum report_level level, const char *format, ...)
{
	if (!current)
		return;
	va_list args;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	current->message(level, text);
}

void report_finding(const struct finding *finding, const char *detail)
{
	if (current && current->finding)
		current->finding(finding, detail);
}

void report_findings(const struct findings *findings)
{
	array_each (finding, findings)
		report_finding(finding, NULL);
}

void report_progress(const struct progress *progress)
{
	if (current && current->progress)
		current->progress(progress);
}
