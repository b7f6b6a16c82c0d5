/* saving.h - writing a project file and its lock, so that both change or neither does. */
#pragma once

#include "base/error.h"

/* All borrowed. A text that is NULL leaves its file alone. */
struct project_files {
	const char *pin_path;
	const char *pin_text; /* "" removes the file */
	const char *lock_path, *lock_text;
	const char *old_lock_text; /* to put back; NULL if there was no lock */
};

/* Waits until no other cudaenv is saving this project file. Closing the descriptor ends the turn.
 * Returns -1 if the filesystem has no locks, or if some other program keeps the directory locked;
 * the caller goes on, since it compares the files before it writes them. */
int project_files_take_turn(const char *pin_path);

/* Writes through links, and keeps each file's mode. */
bool project_files_save(const struct project_files *files, struct error *err);
