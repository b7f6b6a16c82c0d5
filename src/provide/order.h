/* order.h - the toolkits that are to be installed: those that the user names, or the project's. */
#pragma once

#include "choose/context.h"
#include "install/goal.h"

struct order {
	struct request *items;
	size_t count;
	struct project project; /* only if the wish is the project's */
	struct lockfile lock;   /* only what holds of it */
	enum source_id source;  /* the only one to use, or SOURCE_NONE */
	const char *runfile;    /* borrowed; may be NULL */
	bool wants_newest;      /* an installed match does not do for the project */
};
#define auto_order CLEANUP(order_release) struct order
void order_release(struct order *order);

/* Each of these four adds one request. */

/* A version as the user writes it, such as "12.4", "auto" or "12.4.1+cudnn8.9.7". */
bool order_version(struct order *order, const char *text, struct error *err);
/* What `project` and `lock` ask for; the caller has filled them in. */
bool order_own_project(struct order *order, struct error *err);
/* What this pin and its lock ask for. With `locked`, a missing or stale lock is an error. */
bool order_pin(struct order *order, const struct project *pin, bool locked, struct error *err);
/* The toolkit in use. False, with nothing added, if there is none or a project chose it. */
bool order_toolkit_in_use(struct order *order, struct context *context);

/* Adds `extra` to each request, and replaces `auto` by a release that the sources have. */
bool order_complete(struct order *order, struct context *context, const struct request *extra,
                    struct error *err);

/* For one of its requests. It borrows from all three. */
struct goal order_goal(const struct order *order, struct context *context,
                       const struct request *request);

/* Reads the words of --with, which have been split at commas. */
bool additions_parse(struct request *extra, const struct strlist *words, struct error *err);
/* Whether it asks for a profile, a part or a library. */
bool additions_change_toolkit(const struct request *extra);
