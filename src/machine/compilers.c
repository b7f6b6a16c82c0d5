#include "machine/compilers.h"

#include "base/environ.h"
#include "base/fs.h"
#include "base/process.h"
#include "machine/host.h"
#include "machine/releases.h"

/* A row of share/tables/compilers.tsv. */
struct unreliable_compiler {
	const char *toolkits, *family, *versions, *symptom;
};
DECLARE_TABLE(compilers, struct unreliable_compiler);
DEFINE_TABLE(compilers, struct unreliable_compiler, COLUMN(toolkits), COLUMN(family),
             COLUMN(versions), COLUMN(symptom))

static unsigned macro_value(const char *macros, const char *name)
{
	auto_free char *definition = xasprintf("#define %s ", name);
	const char *at = strstr(macros, definition);
	return at ? version_of(at + strlen(definition)).part[0] : 0;
}

static char *c_compiler_beside(const char *cxx)
{
	auto_free char *dir = path_parent(cxx);
	auto_free char *unclanged = str_substitute(path_base(cxx), "clang++", "clang");
	auto_free char *name = str_substitute(unclanged, "g++", "gcc");
	auto_free char *cc = path_join(dir, name);
	return path_is_program(cc) ? str_steal(&cc) : xstrdup(cxx);
}

/* Borrowed; NULL if it does not run. Asking takes up to 50 ms, and one command asks about the same
 * compilers several times, so the answers are kept. PATH decides what a wrapper stands for. */
static const char *macros_of(const char *cxx, const struct strlist *env)
{
	static struct rows answers;
	auto_strbuf key = { 0 };
	strbuf_printf(&key, "%s;%s;", cxx, str_or(env_get(env, "PATH"), ""));
	path_stamp(&key, cxx);
	if (rows_get(&answers, key.data))
		return rows_get(&answers, key.data);
	auto_process run = { .argv = (const char *[]){ cxx, "-dM", "-E", "-x", "c++", "/dev/null",
		                                       NULL },
		             .env = env,
		             .seconds = 20 };
	if (!process_succeeds(&run))
		return NULL;
	struct strlist *answer = array_push(&answers);
	strlist_add(answer, key.data);
	strlist_add(answer, strbuf_text(&run.output));
	return answer->items[1];
}

bool compiler_identify(struct compiler *compiler, const char *name, const struct strlist *env)
{
	auto_free char *cxx = !strchr(name, '/')  ? path_search(env_get(env, "PATH"), name)
	                      : path_is_dir(name) ? path_join(name, "g++")
	                                          : xstrdup(name);
	if (!cxx || *cxx != '/')
		return false;
	const char *macros = macros_of(cxx, env);
	if (!macros)
		return false;
	bool clang = macro_value(macros, "__clang_major__");
	struct version version = {
		{ macro_value(macros, clang ? "__clang_major__" : "__GNUC__"),
		  macro_value(macros, clang ? "__clang_minor__" : "__GNUC_MINOR__"),
		  macro_value(macros, clang ? "__clang_patchlevel__" : "__GNUC_PATCHLEVEL__") },
		3
	};
	if (!version.part[0])
		return false;
	compiler_release(compiler);
	*compiler = (struct compiler){ xstrdup(cxx), c_compiler_beside(cxx), clang, version };
	return true;
}

char *compiler_title(const struct compiler *compiler)
{
	auto_free char *number = version_text(compiler->version, 3);
	return xasprintf("%s %s", compiler->clang ? "clang" : "gcc", number);
}

void compiler_copy(struct compiler *to, const struct compiler *from)
{
	compiler_release(to);
	*to = (struct compiler){ xstrdup(from->cxx), xstrdup(from->cc), from->clang,
		                 from->version };
}

void compiler_release(struct compiler *compiler)
{
	free(compiler->cxx);
	free(compiler->cc);
	*compiler = (struct compiler){ 0 };
}

static bool ranks_before(const struct compiler *a, const struct compiler *b)
{
	return a->clang != b->clang ? b->clang : a->version.part[0] > b->version.part[0];
}

/* Keeps the order of finding among equals, so that the system's gcc wins over ours. */
static void insert_ranked(struct compilers *list, struct compiler compiler)
{
	struct compiler *slot = array_push(list);
	for (; slot > list->items && ranks_before(&compiler, slot - 1); slot--)
		slot[0] = slot[-1];
	*slot = compiler;
}

bool own_compiler_serves(const char *home, const struct strlist *env)
{
	return path_has(home, "bin/g++") && (host_has_basics(env) || path_has(home, "bin/ld") ||
	                                     path_has(home, "usr/include/stdio.h"));
}

void compilers_find(struct compilers *list, const struct strlist *env, const char *system_root,
                    const struct strlist *roots)
{
	auto_strlist dirs = { 0 };
	auto_strlist paths = { 0 };
	strlist_words(&dirs, env_get(env, "PATH"), ":");
	path_glob(system_root, "opt/rh/*toolset-*/root/usr/bin", &dirs);
	auto_strlist homes = { 0 };
	strlist_each (root, roots)
		path_glob(root, "compilers/gcc-*", &homes);
	strlist_each (home, &homes)
		if (own_compiler_serves(home, env))
			strlist_take(&dirs, path_join(home, "bin"));
	strlist_each (dir, &dirs) {
		auto_strlist found = { 0 };
		/* WSL puts Windows' directories on PATH, and they are slow to list. */
		if (*dir == '/' && !str_after(dir, "/mnt/c/"))
			path_glob(dir, "*g++*", &found);
		strlist_each (path, &found) {
			bool known = !str_matches("g++ g++-[0-9]* g++[0-9]* clang++ clang++-[0-9]*",
			                          path_base(path));
			/* ccache's links are all one file, so the names must agree too. */
			strlist_each (other, &paths)
				known = known || (str_eq(path_base(path), path_base(other)) &&
				                  path_same(path, other));
			if (!known)
				strlist_add(&paths, path);
		}
	}
	strlist_each (path, &paths) {
		struct compiler compiler = { 0 };
		if (compiler_identify(&compiler, path, env))
			insert_ranked(list, compiler);
	}
}

void compilers_release(struct compilers *list)
{
	array_each (compiler, list)
		compiler_release(compiler);
	free(list->items);
	*list = (struct compilers){ 0 };
}

bool nvcc_reads_ccbin_variable(struct version toolkit)
{
	return version_at_least(toolkit, 12, 6);
}

/* The newest major version that "NAME > N" or "NAME >= N" in a condition lets through. */
static int limit_in(const char *condition, const char *name)
{
	for (const char *at = condition; (at = strstr(at, name));) {
		at += strlen(name);
		at += strspn(at, " \t");
		if (*at != '>')
			continue;
		int inclusive = at[1] == '=';
		at += 1 + inclusive;
		return (int)version_of(at + strspn(at, " \t")).part[0] - inclusive;
	}
	return 0;
}

void compiler_limits_parse(struct compiler_limits *limits, const char *header)
{
	/* The message tells which compiler a condition is about, but its number may be wrong. */
	auto_strlist lines = { 0 };
	const char *condition = "";
	strlist_words(&lines, header, "\n");
	strlist_each (line, &lines) {
		if (str_after(line, "#if"))
			condition = line;
		else if (str_after(line, "#error") && strstr(line, "unsupported GNU version"))
			limits->gcc = limit_in(condition, "__GNUC__");
		else if (str_after(line, "#error") && strstr(line, "unsupported clang version"))
			limits->clang = limit_in(condition, "__clang_major__");
	}
}

struct compiler_limits compiler_limits(const char *toolkit_path, struct version toolkit)
{
	struct compiler_limits limits = { toolkit, release_facts(toolkit)->gcc,
		                          release_facts(toolkit)->clang };
	if (toolkit_path) {
		auto_free char *path = path_join(toolkit_path, "include/crt/host_config.h");
		auto_free char *header = fs_read_text(path, 1 << 20);
		compiler_limits_parse(&limits, header);
	}
	return limits;
}

char *compiler_objection(const struct compiler_limits *limits, bool clang, struct version version)
{
	const char *family = clang ? "clang" : "gcc";
	int major = (int)version.part[0];
	int newest = clang ? limits->clang : limits->gcc;
	int oldest = version_at_least(limits->toolkit, 11, 0) ? 6 + clang : 0;
	if (newest > 0 && major > newest)
		return xasprintf("it accepts %s up to %d", family, newest);
	if (major < oldest)
		return xasprintf("it needs %s %d or later", family, oldest);

	array_each (row, compilers_table()) {
		struct spec toolkits = spec_of(row->toolkits);
		struct spec versions = spec_of(row->versions);
		if (spec_matches(&toolkits, limits->toolkit) && str_eq(row->family, family) &&
		    spec_matches(&versions, version))
			return xstrdup(row->symptom);
	}
	return NULL;
}

int compiler_best_gcc(const struct compiler_limits *limits)
{
	for (int major = limits->gcc; major > 0; major--) {
		auto_free char *objection = compiler_objection(
		        limits, false, (struct version){ { (unsigned)major }, 1 });
		if (!objection)
			return major;
	}
	return 0;
}

bool nvcc_reads_flag_variables(struct version toolkit)
{
	return version_at_least(toolkit, 11, 5);
}

/* The last -ccbin among the flags, or NULL. */
static char *ccbin_among(const char *flags)
{
	auto_strlist words = { 0 };
	const char *name = NULL;
	strlist_words(&words, flags, " \t=\"");
	for (size_t i = 1; i < words.count; i++)
		if (str_has_word("-ccbin --compiler-bindir", words.items[i - 1]))
			name = words.items[i];
	return xstrdup(name);
}

char *ccbin_in_flags(const struct strlist *env, const char **variable)
{
	static const char *const names[] = { "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *compiler = ccbin_among(env_get(env, names[i]));
		if (compiler && variable)
			*variable = names[i];
		if (compiler)
			return compiler;
	}
	return NULL;
}
