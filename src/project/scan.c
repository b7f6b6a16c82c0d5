/* Walking a project, and handing each file to its reader: project_read() of facts.h. */

#include "base/environ.h"
#include "base/fs.h"
#include "project/python.h"
#include "project/reader.h"
#include "project/workspace.h"
#include "select/ini.h"

#include <dirent.h>

enum {
	ENTRY_LIMIT = 200000,
	DEPTH_LIMIT = 32,
	FILE_LIMIT = 4 << 20,
	TOTAL_LIMIT = 128 << 20,
	SOURCE_LIMIT = 30000,
	ANY_DEPTH = DEPTH_LIMIT,
};

/* In the order in which they are read: a build file is better evidence than a source. */
enum pass {
	PASS_BUILD,
	PASS_TESTED,
	PASS_CUDA,
	PASS_SOURCE,
	PASSES,
};

/* The first that matches counts. A pattern with a slash is for the whole name. */
static const struct kind {
	const char *patterns;
	reader *read;
	enum pass pass;
	int deepest;
} kinds[] = {
	{ "*.cu *.cuh", read_source, PASS_CUDA, ANY_DEPTH },
	{ "*.h *.cpp *.c *.hpp *.cc *.cxx *.hxx *.inl", read_source, PASS_SOURCE, ANY_DEPTH },
	{ "setup.py", read_setup_py, PASS_BUILD, 3 },
	{ "*.py", read_setup_py, PASS_SOURCE, 3 },
	{ "Makefile makefile GNUmakefile Makefile.* *.mk *.make", read_make, PASS_BUILD,
	  ANY_DEPTH },
	/* These name what may be looked for, or another machine. */
	{ "Find*.cmake *[Tt]oolchain*.cmake", NULL, PASS_BUILD, ANY_DEPTH },
	{ "CMakeLists.txt *.cmake", read_cmake, PASS_BUILD, ANY_DEPTH },
	{ "meson.build", read_meson, PASS_BUILD, ANY_DEPTH },
	{ "configure.ac configure.in build*.sh make*.sh compile*.sh", read_shell, PASS_BUILD, 1 },
	{ "Dockerfile* *.Dockerfile *.dockerfile Containerfile*", read_dockerfile, PASS_TESTED, 3 },
	{ "devcontainer.json .devcontainer.json", read_dev_container, PASS_TESTED, 2 },
	{ ".github/workflows/*.y*ml .gitlab-ci.yml .circleci/config.yml azure-pipelines.yml",
	  read_workflow, PASS_TESTED, 2 },
	{ "environment*.y*ml env.y*ml conda*.y*ml", read_conda_environment, PASS_TESTED, 1 },
	{ "pixi.toml", read_pixi, PASS_TESTED, 0 },
	{ "README README.* readme.* Readme.*", read_readme, PASS_TESTED, 0 },
	{ "requirements/*.txt requirements/*.in", read_requirements, PASS_TESTED, 1 },
	{ "requirements*.txt requirements*.in", read_requirements, PASS_TESTED, 0 },
	{ "pyproject.toml", read_pyproject, PASS_TESTED, 0 },
	{ "uv.lock poetry.lock", read_python_lock, PASS_TESTED, 0 },
};

static const char passed_over[] =
        "third_party third-party thirdparty 3rdparty 3rd_party 3rd-party external externals extern "
        "vendor vendored deps _deps subprojects node_modules site-packages __pycache__ build _build cmake-build-* dist *.egg-info";
static const char example_dirs[] =
        "example* sample* demo* test tests testing bench* doc docs tutorial* dev tools scripts "
        "contrib experimental submodules";

struct found {
	char *name;
	const struct kind *kind;
};

struct walk {
	struct reading reading;
	const struct reading_options *options;
	struct rows patterns; /* of each kind */
	struct strlist dirs;  /* nearest the top first */
	size_t entries;
	struct found *items;
	size_t count;
};

static int depth_of(const char *name)
{
	int depth = 0;
	for (; (name = strchr(name, '/')); name++)
		depth++;
	return depth;
}

static bool is_among_examples(const char *name)
{
	auto_strlist dirs = { 0 };
	auto_free char *lower = str_lower(xstrndup(name, (size_t)(path_base(name) - name)));
	strlist_words(&dirs, lower, "/");
	strlist_each (dir, &dirs)
		if (str_matches(example_dirs, dir))
			return true;
	return false;
}

/* Returns how many bytes it had. */
static size_t read_counted(struct reading *reading, const char *name, reader *read, bool is_example)
{
	auto_free char *path = path_join(reading->top, name);
	auto_strbuf bytes = { 0 };
	auto_error err = { 0 };
	struct file file = { reading, name, .depth = depth_of(name), .is_example = is_example,
		             .certainty = CERTAIN };
	auto_free char *text = fs_read(path, FILE_LIMIT, &bytes, &err)
	                               ? ini_decode(path, strbuf_text(&bytes), bytes.length, &err)
	                               : NULL;
	if (!text) {
		note_skipped(&file, err.cause);
		return 0;
	}
	file.text = str_after(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
	file.of_unused_build_system =
	        reading->setup_py_builds &&
	        (read == read_make || read == read_cmake || read == read_meson);
	read(&file);
	return bytes.length;
}

void read_file(struct reading *reading, const char *name, reader *read)
{
	read_counted(reading, name, read, false);
}

static const struct kind *kind_of(const struct walk *walk, const char *name, int depth)
{
	const char *base = path_base(name);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (depth > kinds[i].deepest)
			continue;
		strlist_each (pattern, &walk->patterns.items[i])
			if (str_fits(pattern, strchr(pattern, '/') ? name : base))
				return &kinds[i];
	}
	return NULL;
}

static bool is_entered(const struct walk *walk, const char *name)
{
	const char *base = path_base(name);
	if (walk->options->only_above) {
		auto_free char *path = path_join(walk->reading.top, name);
		if (path_within(walk->options->only_above, path))
			return true;
		auto_free char *inside = path_join(name, "file");
		if (depth_of(name) || is_among_examples(inside))
			return false;
	}
	if (*base == '.')
		return str_has_word(".github .devcontainer .circleci", base);
	auto_free char *lower = str_lower(xstrdup(base));
	return depth_of(name) < DEPTH_LIMIT && !str_matches(passed_over, lower);
}

/* Links to directories are not followed. */
static void list_directory(struct walk *walk, const char *dir)
{
	auto_free char *path = path_join(walk->reading.top, dir);
	auto_strlist files = { 0 };
	auto_strlist dirs = { 0 };
	DIR *stream = opendir(path);
	for (struct dirent *entry;
	     stream && walk->entries < ENTRY_LIMIT && (entry = readdir(stream)); walk->entries++) {
		auto_free char *whole =
		        entry->d_type == DT_UNKNOWN ? path_join(path, entry->d_name) : NULL;
		bool is_dir = whole ? path_is_real_dir(whole) : entry->d_type == DT_DIR;
		strlist_add(is_dir ? &dirs : &files, entry->d_name);
	}
	if (stream)
		closedir(stream);
	/* A build tree or an environment, under whatever name. */
	if (*dir && (strlist_has(&files, "CMakeCache.txt") || strlist_has(&files, "pyvenv.cfg") ||
	             strlist_has(&dirs, "conda-meta") || strlist_has(&dirs, "meson-info")))
		return;
	/* Another project. A submodule has a file of that name, and is part of this one. */
	bool is_linked = strlist_has(&files, ".git") && !is_checkout(walk->reading.top);
	if (*dir && (is_linked || strlist_has(&dirs, ".git") || strlist_has(&dirs, ".hg"))) {
		if (!walk->reading.facts->other_checkout)
			walk->reading.facts->other_checkout = xstrdup(dir);
		return;
	}
	strlist_sort(&files);
	strlist_sort(&dirs);
	strlist_each (base, &files) {
		auto_free char *name = path_join(dir, base);
		const struct kind *kind = kind_of(walk, name, depth_of(name));
		if (kind && kind->read)
			*array_push(walk) = (struct found){ str_steal(&name), kind };
	}
	strlist_each (base, &dirs) {
		auto_free char *name = path_join(dir, base);
		if (is_entered(walk, name))
			strlist_take(&walk->dirs, str_steal(&name));
	}
}

static void read_found(struct walk *walk)
{
	auto_free char *dir = NULL;
	bool is_example = false;
	bool has_cuda_build = false;
	size_t bytes = 0;
	size_t sources = 0;
	size_t unread = 0;
	array_each (found, walk)
		if (!walk->reading.has_main_sources && str_ends(found->name, ".cu"))
			walk->reading.has_main_sources = !is_among_examples(found->name);
	for (enum pass pass = 0; pass < (walk->options->only_above ? PASS_BUILD + 1 : PASSES);
	     pass++) {
		array_each (found, walk) {
			if (found->kind->pass != pass)
				continue;
			/* Scripts that compile at run time are a sideline where there is a build of
			 * its own. */
			if (pass == PASS_SOURCE && has_cuda_build &&
			    found->kind->read == read_setup_py)
				continue;
			if (bytes > TOTAL_LIMIT ||
			    (pass >= PASS_CUDA && sources++ >= SOURCE_LIMIT)) {
				unread++;
				continue;
			}
			auto_free char *parent = path_parent(found->name);
			if (!str_eq(parent, dir)) {
				is_example = !walk->options->only_above &&
				             is_among_examples(found->name);
				str_replace(&dir, str_steal(&parent));
			}
			bytes += read_counted(&walk->reading, found->name, found->kind->read,
			                      is_example);
		}
		if (pass == PASS_BUILD)
			has_cuda_build = walk->reading.facts->cuda.file != NULL;
	}
	struct strlist *skipped = &walk->reading.facts->skipped;
	if (walk->entries == ENTRY_LIMIT)
		strlist_addf(
		        skipped,
		        "skipping the project's deepest directories: it has more than %d entries",
		        ENTRY_LIMIT);
	if (unread)
		strlist_addf(
		        skipped,
		        "skipping the %zu deepest files: at most %d sources and %d MiB are read",
		        unread, SOURCE_LIMIT, TOTAL_LIMIT >> 20);
}

/* Also within one word, as for sh -c. */
static void take_switches(struct reading *reading, char *const *command)
{
	auto_strlist words = { 0 };
	for (; command && *command; command++) {
		bool is_switch =
		        (*command)[strcspn(*command, "= ")] == '=' && !strstr(*command, "&&");
		strlist_words(&words, *command, is_switch ? "" : " \t\n");
	}
	strlist_each (word, &words) {
		const char *name = str_or(str_after(word, "-D"), word);
		auto_free char *plain = xstrndup(name, strcspn(name, ":="));
		if (strchr(name, '=') && *name != '-')
			env_set(&reading->given, plain, strchr(name, '=') + 1);
	}
	env_copy(&reading->options, &reading->given);
	env_set(&reading->options, "CUDA_HOME", "ON");
	env_set(&reading->options, "CUDA_PATH", "ON");
}

static bool setup_py_builds(const char *top, char *const *command)
{
	if (command && *command && !command_is_python(command))
		return false;
	auto_free char *path = path_join(top, "setup.py");
	auto_free char *text = fs_read_text(path, FILE_LIMIT);
	return text && strstr(text, "CUDAExtension") &&
	       !str_matches("*cmake* *meson* *[\"']make[!a-z_]*", str_lower(text));
}

void project_read(struct project_facts *facts, const char *top,
                  const struct reading_options *options)
{
	struct walk walk = { .reading = { .facts = facts, .top = top }, .options = options };
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		strlist_words(array_push(&walk.patterns), kinds[i].patterns, " ");
	take_switches(&walk.reading, options->command);
	walk.reading.setup_py_builds = setup_py_builds(top, options->command);
	strlist_add(&walk.dirs, "");
	for (size_t i = 0; i < walk.dirs.count; i++)
		list_directory(&walk, walk.dirs.items[i]);
	read_found(&walk);
	reading_finish(&walk.reading);

	array_each (found, &walk)
		free(found->name);
	free(walk.items);
	rows_release(&walk.patterns);
	strlist_release(&walk.dirs);
}
