#include "compare/kernels.h"

#include "base/environ.h"
#include "base/path.h"
#include "base/process.h"
#include "base/version.h"

#include <ctype.h>

/* Reads the number in front of a phrase, as in "32 bytes smem", if the line has it. */
static void read_before(const char *line, const char *phrase, unsigned *number)
{
	const char *at = strstr(line, phrase);
	if (!at)
		return;
	while (at > line && isdigit((unsigned char)at[-1]))
		at--;
	*number = version_of(at).part[0];
}

static void read_usage(struct kernel *kernel, const char *line)
{
	/* With the functions that it calls, it may need more than its own frame. */
	unsigned cumulative = 0;
	read_before(line, " registers", &kernel->registers);
	read_before(line, " bytes smem", &kernel->shared);
	read_before(line, " bytes cumulative stack", &cumulative);
	kernel->stack = cumulative > kernel->stack ? cumulative : kernel->stack;
}

void kernels_parse(struct kernels *kernels, const char *log)
{
	static const char heading[] = "Function properties for ";
	auto_strlist lines = { 0 };
	struct kernel *kernel = NULL;
	bool own = false; /* the properties that follow are the kernel's, not a callee's */
	strlist_words(&lines, log, "\r\n");
	strlist_each (line, &lines) {
		auto_strlist quoted = { 0 };
		const char *subject = strstr(line, heading);
		if (strstr(line, "Compiling entry function '"))
			strlist_split(&quoted, line, '\'');
		if (quoted.count >= 4) {
			kernel = array_push(kernels);
			kernel->name = xstrdup(quoted.items[1]);
			kernel->arch = xstrdup(quoted.items[3]);
		} else if (kernel && subject) {
			own = str_eq(subject + strlen(heading), kernel->name);
		} else if (kernel && own && strstr(line, " bytes stack frame")) {
			read_before(line, " bytes stack frame", &kernel->stack);
			read_before(line, " bytes spill stores", &kernel->spill_stores);
			read_before(line, " bytes spill loads", &kernel->spill_loads);
		} else if (kernel && strstr(line, ": Used ")) {
			read_usage(kernel, line);
		}
	}
}

void kernels_demangle(struct kernels *kernels, const struct strlist *env)
{
	auto_free char *program = path_search(env_get(env, "PATH"), "c++filt");
	auto_strlist argv = { 0 };
	auto_strlist names = { 0 };
	if (!program || !kernels->count)
		return;
	strlist_add(&argv, program);
	array_each (kernel, kernels)
		strlist_add(&argv, kernel->name);
	auto_process run = { .argv = (const char *const *)argv.items, .env = env, .seconds = 20 };
	if (process_succeeds(&run))
		strlist_words(&names, strbuf_text(&run.output), "\n");
	for (size_t i = 0; names.count == kernels->count && i < names.count; i++)
		str_replace(&kernels->items[i].name,
		            xstrdup(str_or(str_after(names.items[i], "void "), names.items[i])));
}

const struct kernel *kernels_find(const struct kernels *kernels, const struct kernel *like)
{
	array_each (kernel, kernels)
		if (str_eq(kernel->name, like->name) && str_eq(kernel->arch, like->arch))
			return kernel;
	return NULL;
}

void kernels_release(struct kernels *kernels)
{
	array_each (kernel, kernels) {
		free(kernel->name);
		free(kernel->arch);
	}
	free(kernels->items);
	*kernels = (struct kernels){ 0 };
}
