/* install_report.h - what 'install', 'add' and 'remove' print about the toolkits that they install.
 */
#pragma once

#include "commands/command.h"
#include "provide/installing.h"

struct install_report {
	struct install_observer observer; /* first, since its functions cast back to the report */
	struct invocation *call;
	json_t *results; /* for --json */
};
#define auto_install_report CLEANUP(install_report_release) struct install_report
void install_report_release(struct install_report *out);

/* Returns options that heed --dry-run and --no-check, and print through this report. */
struct install_options install_report_open(struct install_report *out, struct invocation *call);
