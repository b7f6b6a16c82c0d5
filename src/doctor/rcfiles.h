/* rcfiles.h - the lines of shell start-up files that set a variable or load the hook. The files
 * are read, never run, so a line counts wherever it stands. */
#pragma once

#include "base/text.h"

struct rc_line {
	char *file;
	size_t number;
	char *text;
	char *variable; /* NULL for the line that loads the hook */
	struct strlist
	        values;  /* the literal words of its value, with the home directory spelt out */
	bool after_hook; /* in the same file */
};

struct rc_lines {
	struct rc_line *items;
	size_t count;
};

/* The user's files for bash, zsh and fish, then the system's. */
void rc_lines_read(struct rc_lines *lines, const struct strlist *env, const char *system_root);
/* Adds those of one file. */
void rc_file_read(struct rc_lines *lines, const char *path);
void rc_lines_release(struct rc_lines *lines);

/* " (set at FILE:LINE)" for a line that gives the variable this value or entry, else "". */
char *rc_origin(const struct rc_lines *lines, const char *variable, const char *value);
