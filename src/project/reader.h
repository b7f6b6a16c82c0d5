/* reader.h - one file being read, the notes that a reader can take, and the reader of each kind of
 * file. */
#pragma once

#include "project/apis.h"
#include "project/conditions.h"
#include "project/facts.h"
#include "project/file_kinds.h"

/* The build of a Python framework that some requirements lead to. */
struct pin {
	struct framework framework;
	int rank; /* only those of the highest count */
	struct evidence place;
};

/* What the readers of one project share. */
struct reading {
	struct project_facts *facts;
	const char *top;
	bool is_glance;           /* as in struct reading_options */
	struct strlist given;     /* the command's switches, as NAME=value */
	struct strlist options;   /* CMake's, which hold in every file */
	struct strlist including; /* the requirements files that are open */
	size_t reread;            /* bytes: see may_reread() */
	struct version python;    /* the minor version that will be used; may be unknown */
	bool uses_uv;             /* to install requirements files, and not pip */
	bool has_main_sources;    /* it has CUDA code that is no example or test */
	bool names_old_dialect, names_new_dialect; /* of C++: before 17, and from 17 */
	bool has_cuda_build;                       /* a build file speaks of CUDA */
	struct {
		struct pin *items;
		size_t count;
	} pins;
};

/* What a file's place says of its part in the build. */
struct standing {
	int depth;        /* 0 where the build starts */
	bool is_example;  /* or a test, a benchmark or the like */
	bool is_source;   /* and no build file */
	bool is_left_out; /* the build files never name its directory */
	bool is_named;    /* by the command */
};

struct file {
	struct reading *reading;
	const char *name; /* relative to the project */
	const char *text;
	struct standing standing;
	int line;
	struct conditions conditions; /* around that line */
	enum certainty certainty;     /* that a build reaches it */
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

/* These are about the file's current line, and know what its certainty and place are worth. */
void note_cuda(const struct file *file, const char *says);
void note_limit(const struct file *file, struct spec allowed, const char *format, ...)
        PRINTF_LIKE(3, 4);
void note_target(const struct file *file, int sm, char suffix);
void note_api(const struct file *file, const struct api *api);
void note_older_cudnn(const struct file *file, const char *says);
/* That the build compiles against it. */
void note_framework(const struct file *file, enum framework_kind kind);
void note_header(const struct file *file, const char *header);
void note_link(struct file *file, const char *name);
/* That the build links a part or a library, or looks for it. */
void note_linked(struct file *file, const char *part, const char *verb, const char *name);
/* That a build file has made a library a choice. */
void note_optional(const struct file *file, const char *library);
void note_tested(const struct file *file, enum testimony testimony, struct version release,
                 unsigned cudnn);
void note_first(const struct file *file, struct evidence *slot, const char *format, ...)
        PRINTF_LIKE(3, 4);
void note_skipped(const struct file *file, const char *why);
/* Reads what any build file's line may hold: nvcc's targets, -l, fixed paths and a framework's
 * words. */
void note_build_line(struct file *file, const char *line);
/* Reads a list such as "75;80-real", "7.5 8.6+PTX" or "native"; words that are none of those are
 * passed over. */
void note_target_list(const struct file *file, const char *list);
/* Reads container images such as nvidia/cuda:12.4.1-devel, and packages such as cuda-toolkit-12-4.
 */
void note_images(const struct file *file, enum testimony testimony, const char *text);

typedef void reader(struct file *file);
#define DECLARE_READER(name, ...) reader name;
FILE_KINDS(DECLARE_READER) // NOLINT(readability-redundant-declaration)
reader read_command_line;

/* Lets a reader read the text as that file's. NULL is passed over. */
void read_text(struct file *file, const char *text, reader *read);

/* Sorts what was noted, and releases the rest. */
void reading_finish(struct reading *reading);

/* Loads the file that it names. NULL if that cannot be done, which is noted. */
char *file_text(const struct file *file);
