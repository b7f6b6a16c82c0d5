#include "build/descriptors.h"

#include "base/fs.h"

#include <sys/syscall.h>
#include <sys/sysmacros.h>

void descriptors_list(struct descriptors *list)
{
	auto_strlist names = { 0 };
	/* cudaenv needs /proc to find its own files, so this can be read. */
	path_list("/proc/self/fd", &names);
	strlist_each (name, &names) {
		int fd = str_to_int(name);
		/* The directory's own descriptor was among them, and is closed by now. */
		if (fcntl(fd, F_GETFD) >= 0)
			*array_push(list) = fd;
	}
}

void descriptors_close(int first, int last)
{
	/* Linux has this call from 5.9 on. It spares a new process a costly look into /proc. */
#ifdef SYS_close_range
	if (syscall(SYS_close_range, first, last, 0) == 0)
		return;
#endif
	struct descriptors all = { 0 };
	descriptors_list(&all);
	array_each (fd, &all)
		if (*fd >= first && *fd <= last)
			close(*fd);
	free(all.items);
}

bool descriptor_is_inherited(int fd)
{
	return fcntl(fd, F_GETFD) == 0;
}

bool descriptor_allows(int fd, int access)
{
	int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
	return descriptor_is_inherited(fd) && (mode == access || mode == O_RDWR);
}

bool descriptors_share_file(int a, int b)
{
	struct stat first;
	struct stat second;
	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool is_null_device(const struct stat *st)
{
	return S_ISCHR(st->st_mode) && st->st_rdev == makedev(1, 3);
}

int descriptor_reopen(int fd)
{
	auto_free char *path = xasprintf("/proc/self/fd/%d", fd);
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void descriptors_reserve_standard(void)
{
	/* open() takes the lowest free number. With O_PATH, reading and writing still fail. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

void descriptor_give_up(int fd)
{
	if (fd > STDERR_FILENO) {
		close(fd);
		return;
	}
	auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(null, fd);
}

void descriptor_close(int *fd)
{
	if (*fd >= 0)
		close(fd_steal(fd));
}
