/* transaction.h - from a draft of the project file to an installed toolkit, a saved pin and its
 * lock. The two files change only after the install has succeeded, and then together. If somebody
 * changes either meanwhile, the transaction starts again from what they wrote. */
#pragma once

#include "provide/draft.h"
#include "provide/installing.h"
#include "provide/relock.h"

struct transaction {
	/* What to do. */
	struct draft draft;
	struct request extra; /* to install besides what the draft asks for */
	enum source_id source;
	enum relock relock;
	bool only_files;   /* install nothing */
	bool only_install; /* write neither file */
	struct install_options options;

	/* What happened. */
	struct order order; /* its project is the draft's, and its lock the one that now applies */
	struct toolkit toolkit;
	struct lockfile lock_before; /* the lock that was replaced, if it could be read */
	bool installed;              /* so only saving can have failed */
	bool wrote_pin, wrote_lock;
};
#define auto_transaction CLEANUP(transaction_release) struct transaction
void transaction_release(struct transaction *transaction);

bool transaction_run(struct transaction *transaction, struct context *context, struct error *err);
/* Runs it, and reports which files it wrote, or in a dry run what it would write. */
bool transaction_run_aloud(struct transaction *transaction, struct context *context,
                           struct error *err);
