/* observations.h - what `doctor` looks at, gathered once. Gathering writes nothing, and runs no
 * program of the project. */
#pragma once

#include "choose/context.h"
#include "doctor/cures.h"
#include "doctor/rcfiles.h"
#include "machine/driver.h"
#include "machine/pairing.h"
#include "project/facts.h"
#include "project/frameworks.h"
#include "project/workspace.h"
#include "select/selection.h"

struct observations {
	struct context *context;         /* borrowed, as are the workspace and the facts */
	const struct settings *settings; /* the context's */
	struct strlist env;              /* as we were started */
	struct strlist guarded;          /* the same, for running a compiler or the driver */
	const struct workspace *workspace;
	struct rc_lines rc;

	struct driver driver;   /* as this environment finds it, with whatever toolkit is active */
	struct findings shared; /* from the rules that `check` and `install` apply too */

	struct selection selection;
	struct error unmet; /* why the selection failed, if it did */
	char *nvcc;         /* the first on PATH, or NULL */
	/* The chosen one, else the one that build tools would find, else none. */
	const struct toolkit *toolkit;
	struct toolkit found;
	char *cause;   /* what chose it */
	bool in_force; /* its nvcc is used as it is, with no shim or hook still to come */

	struct compiler compiler; /* the one that nvcc would run; may be none */
	char *compiler_cause;
	struct pairing pairing;  /* cudaenv's choice, if `compiler` needs one */
	struct error no_pairing; /* why there is none */
	bool compiler_withheld;  /* it belongs to the project, so it was not asked */

	struct python python;
	struct frameworks frameworks;
	const struct project_facts *facts;
	char *targets; /* that the toolkit lists; NULL if it was not asked */
	struct setup setup;
};
#define auto_observations CLEANUP(observations_release) struct observations

void observe(struct observations *observed, struct context *context);
/* Only the environment, the workspace, the driver and the toolkit. */
void observe_machine(struct observations *observed, struct context *context);
void observations_release(struct observations *observed);

/* Whether cudaenv chose the toolkit, and whether there is one that can compile. */
bool toolkit_is_chosen(const struct observations *observed);
bool toolkit_can_compile(const struct observations *observed);
/* Why that toolkit cannot use the compiler, in a whole sentence; NULL if it can, or for none. */
char *toolkit_objection(const struct observations *observed, const struct compiler *compiler);
