#include "check/saying.h"

#include "base/report.h"

void verdict_say_findings(const struct verdict *verdict, const char *toolkit)
{
	const struct finding *cause = findings_first(&verdict->findings, SEVERITY_ERROR);
	if (cause) {
		struct finding staged = *cause;
		auto_free char *message = xasprintf("CUDA %s failed at the stage '%s': %s", toolkit,
		                                    verdict->stage, cause->message);
		staged.message = message;
		report_finding(&staged, verdict->evidence);
	}
	array_each (finding, &verdict->findings)
		if (finding != cause && finding->severity != SEVERITY_NOTE)
			report_finding(finding, NULL);
}

void verdict_say(const struct verdict *verdict, const char *toolkit)
{
	const struct finding *why = findings_first(&verdict->findings, SEVERITY_NOTE);
	size_t gpus = verdict->driver.gpus.count;
	if (verdict->kind == VERDICT_RAN && gpus == 1)
		report(REPORT_INFO, "CUDA %s: the kernel ran on the %s", toolkit,
		       verdict->driver.gpus.items[0].name);
	else if (verdict->kind == VERDICT_RAN)
		report(REPORT_INFO, "CUDA %s: the kernel ran on all %zu GPUs", toolkit, gpus);
	else if (verdict->kind == VERDICT_COMPILED)
		report(REPORT_INFO, "CUDA %s: the kernel compiled, but was not run: %s", toolkit,
		       why && str_eq(why->code, "no-gpu") ? "no visible GPU" : "no driver");
	verdict_say_findings(verdict, toolkit);
}

void verdict_say_news(const struct verdict *verdict, const char *toolkit, const char *last)
{
	if (verdict->kind == VERDICT_COMPILED && str_eq(last, verdict_name(VERDICT_COMPILED)))
		verdict_say_findings(verdict, toolkit);
	else
		verdict_say(verdict, toolkit);
}
