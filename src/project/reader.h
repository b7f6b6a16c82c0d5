/* reader.h - one file being read, the notes that a reader can take, and the reader of each kind of
 * file. */
#pragma once

#include "project/conditions.h"
#include "project/facts.h"

/* One requirement of a Python framework. */
struct pin {
	struct framework framework;
	int weight;     /* a lock outranks a requirement, and that an extra */
	bool any_build; /* it comes from conda, or from an index that we do not know */
	struct evidence place;
};

/* What the readers of one project share. */
struct reading {
	struct project_facts *facts;
	const char *top;
	struct strlist given;    /* the command's switches, as NAME=value */
	struct strlist options;  /* CMake's, which hold in every file */
	struct strlist included; /* requirements files that were read */
	bool has_main_sources;   /* it has CUDA code that is no example or test */
	bool setup_py_builds; /* the build is setup.py's own, with no other build system behind it
	                       */
	struct {
		struct pin *items;
		size_t count;
	} pins;
};

struct file {
	struct reading *reading;
	const char *name; /* relative to the project */
	const char *text;
	int depth;                   /* 0 at the top */
	bool is_example;             /* or a test, a benchmark or the like */
	bool of_unused_build_system; /* such as a Makefile that setup.py never runs */
	int line;
	enum certainty certainty; /* that a build reaches that line */
};

/* Moves to the next line, which `at` is the start of, and returns it without its ending; NULL at
 * the end. With `joined`, a backslash at the end takes the next line in. */
struct lines {
	const char *at;
	int passed;
	struct strbuf line;
};
#define auto_lines CLEANUP(lines_release) struct lines
char *lines_next(struct lines *lines, struct file *file, bool joined);
void lines_release(struct lines *lines);
/* Ends the line at a # that is outside quotes. */
char *strip_comment(char *line);

/* Where a limit rules releases out. Anywhere else it only says which releases are better. */
enum firmness {
	BINDS_NOWHERE_AS_TARGET,
	BINDS_NOWHERE,
	BINDS_AT_TOP, /* in a file of the project's top directory */
	BINDS_ANYWHERE,
};

/* These are about the file's current line, and know what its certainty and place are worth. */
void note_cuda(const struct file *file, const char *says);
void note_limit(const struct file *file, struct spec allowed, enum firmness firmness,
                const char *format, ...) PRINTF_LIKE(4, 5);
void note_target(const struct file *file, int sm, char suffix);
void note_api(const struct file *file, const struct api_change *change);
void note_header(const struct file *file, const char *header);
void note_link(const struct file *file, const char *name);
void note_use(const struct file *file, const char *part, bool linked, const char *verb,
              const char *name);
void note_tested(const struct file *file, enum testimony testimony, struct version release,
                 unsigned cudnn);
void note_first(const struct file *file, struct evidence *slot, const char *format, ...)
        PRINTF_LIKE(3, 4);
void note_skipped(const struct file *file, const char *why);
/* Reads what any build file's line may hold: nvcc's targets, -l, fixed paths and a framework's
 * words. */
void note_build_line(const struct file *file, const char *line);
/* Reads a list such as "75;80-real", "7.5 8.6+PTX" or "native"; words that are none of those are
 * passed over. */
void note_target_list(const struct file *file, const char *list);
/* Reads container images such as nvidia/cuda:12.4.1-devel, and packages such as cuda-toolkit-12-4.
 */
void note_images(const struct file *file, enum testimony testimony, const char *text);

typedef void reader(struct file *file);
reader read_make, read_cmake, read_meson, read_shell, read_setup_py, read_source;
reader read_dockerfile, read_dev_container, read_workflow, read_conda_environment, read_pixi,
        read_readme;
reader read_requirements, read_pyproject, read_python_lock;

/* Sorts what was noted, and releases the rest. */
void reading_finish(struct reading *reading);

/* Reads another file of the project, by its name relative to the top. */
void read_file(struct reading *reading, const char *name, reader *read);
