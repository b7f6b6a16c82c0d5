#include "nvcc/host_compiler.h"

#include "base/path.h"
#include "machine/compilers.h"

/* As nvcc looks for it: a directory that has a gcc, a program, or a name on PATH. NULL if absent.
 */
static char *find_program(const char *name, const struct strlist *env)
{
	auto_free char *path = path_is_dir(name)   ? path_join(name, "gcc")
	                       : strchr(name, '/') ? xstrdup(name)
	                                           : path_search(env_get(env, "PATH"), name);
	return path && path_is_program(path) ? str_steal(&path) : NULL;
}

/* Distributions put the version into the name of the real file, which spares running it. */
static bool identify_by_name(struct compiler *compiler, const char *program)
{
	auto_free char *real = path_resolve(program);
	const char *name = path_base(real);
	if (!str_matches("g++-[0-9]* gcc-[0-9]* *-gnu-g++-[0-9]* *-gnu-gcc-[0-9]*", name))
		return false;
	compiler->version = version_of(strrchr(name, '-') + 1);
	return compiler->version.count > 0;
}

/* The chosen compiler itself, or the C compiler that goes with it. */
static bool is_chosen(const char *program, const char *chosen)
{
	auto_free char *dir = path_parent(chosen);
	auto_free char *name = str_substitute(path_base(chosen), "g++", "gcc");
	auto_free char *c_compiler = path_join(dir, name);
	return path_same(program, chosen) || path_same(program, c_compiler);
}

static bool is_rejected(const char *program, const struct policy *policy, const char *home,
                        const struct strlist *env)
{
	auto_compiler compiler = { 0 };
	if (!identify_by_name(&compiler, program) && !compiler_identify(&compiler, program, env))
		return false;
	struct compiler_limits limits = compiler_limits(home, policy->release);
	auto_free char *objection = compiler_objection(&limits, compiler.clang, compiler.version);
	return objection != NULL;
}

char *mend_host_compiler(struct nvcc_call *call, const struct policy *policy, const char *home,
                         const struct strlist *env)
{
	const struct nvcc_option *option = nvcc_call_last(call, OPTION_CCBIN);
	if (!option || !policy->compiler)
		return NULL;
	auto_free char *program = find_program(option->value, env);
	if (program && is_chosen(program, policy->compiler))
		return NULL;
	bool is_bare = str_has_word("c++ g++ cc gcc", option->value);
	if (!is_bare && program &&
	    (call->allows_any_compiler || !is_rejected(program, policy, home, env)))
		return NULL;
	nvcc_call_remove_all(call, OPTION_CCBIN);
	strlist_add(&call->added, "-ccbin");
	strlist_add(&call->added, policy->compiler);
	return is_bare ? NULL : xstrdup(option->value);
}
