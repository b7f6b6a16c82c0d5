/* descriptors.h - questions about the file descriptors that cudaenv was started with. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct descriptors {
	int *items;
	size_t count;
};

/* Adds every open descriptor of this process. The caller frees list->items. */
void descriptors_list(struct descriptors *list);
/* Closes those from `first` to `last` that are open. */
void descriptors_close(int first, int last);

/* Whether a command would get fd: it is open, and is not one that cudaenv opened for itself. */
bool descriptor_is_inherited(int fd);
/* Whether a command would get fd, and could use it for `access`: O_RDONLY or O_WRONLY. */
bool descriptor_allows(int fd, int access);
/* Whether both are open, and lead to the same file, pipe or device. */
bool descriptors_share_file(int a, int b);
bool is_null_device(const struct stat *st);

/* Opens the file or pipe behind fd again, for reading, with an offset and flags of its own. Returns
 * -1 if that is not permitted. */
int descriptor_reopen(int fd);

/* Occupies each of 0, 1 and 2 that is closed, so that no pipe of ours gets that number. A command
 * still finds it closed. */
void descriptors_reserve_standard(void);
/* Closes fd. If it is 0, 1 or 2, /dev/null takes its place. */
void descriptor_give_up(int fd);
/* Closes *fd unless it is -1, and sets it to -1. */
void descriptor_close(int *fd);
