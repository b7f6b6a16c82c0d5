/* Reading the project's files once: context_facts() and context_glance() of context.h. */
#include "choose/context.h"

static void release_facts(struct context *context)
{
	if (context->facts)
		project_facts_release(context->facts);
	if (context->glance)
		project_facts_release(context->glance);
	free(context->facts);
	free(context->glance);
}

static struct project_facts *read_project(struct context *context, const char *only_above)
{
	context->release_facts = release_facts;
	struct project_facts *facts = xcalloc(1, sizeof(*facts));
	const char *top = context_workspace(context)->project;
	if (top)
		project_read(facts, top, &(struct reading_options){ context->command, only_above });
	return facts;
}

const struct project_facts *context_facts(struct context *context)
{
	if (!context->facts)
		context->facts = read_project(context, NULL);
	return context->facts;
}

const struct project_facts *context_glance(struct context *context)
{
	const struct workspace *workspace = context_workspace(context);
	/* Further down, a glance differs: it takes an example for the project that is being built.
	 */
	if (context->facts && str_eq(workspace->here, workspace->project))
		return context->facts;
	if (!context->glance)
		context->glance = read_project(context, workspace->here);
	return context->glance;
}
