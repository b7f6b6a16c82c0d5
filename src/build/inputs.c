#include "build/inputs.h"

#include "base/fs.h"
#include "build/descriptors.h"

#include <poll.h>
#include <sys/ioctl.h>

static int bytes_waiting(int fd)
{
	int count = 0;
	return ioctl(fd, FIONREAD, &count) == 0 ? count : -1;
}

static bool has_writer(int fd)
{
	struct pollfd state = { .fd = fd, .events = POLLRDHUP };
	return poll(&state, 1, 0) == 0;
}

/* A pipe that is empty before and after the command may still have carried data in between. To
 * know, we have the kernel tell us of each write. That leaves the command's own descriptor alone.
 */
static int listen_to_pipe(int fd)
{
	auto_close int listener = descriptor_reopen(fd);
	if (listener < 0 || fcntl(listener, F_SETOWN, getpid()) != 0 ||
	    fcntl(listener, F_SETFL, O_ASYNC | O_NONBLOCK) != 0)
		return -1;
	return fd_steal(&listener);
}

/* A pipe of which the command gets both ends holds tokens, and no input: make's jobserver is one.
 */
static bool has_both_ends(int fd, const struct descriptors *all)
{
	array_each (other, all)
		if (descriptor_allows(*other, O_WRONLY) && descriptors_share_file(fd, *other))
			return true;
	return false;
}

static void mark(struct inputs *inputs, int fd, const struct descriptors *all)
{
	struct stat st;
	if (!descriptor_allows(fd, O_RDONLY) || fstat(fd, &st) != 0)
		return;
	/* What can also be written is an output or a channel of some other kind, unless it is
	 * stdin. */
	bool is_stdin = fd == STDIN_FILENO;
	if (!is_stdin && (descriptor_allows(fd, O_WRONLY) || has_both_ends(fd, all)))
		return;

	struct watched_input input = { .fd = fd, .listener = -1 };
	if (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode)) {
		input.is_file = true;
		input.offset = lseek(fd, 0, SEEK_CUR);
	} else if (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)) {
		bool can_grow = has_writer(fd);
		if (can_grow && S_ISFIFO(st.st_mode))
			input.listener = listen_to_pipe(fd);
		input.grows = can_grow && input.listener < 0;
		input.waiting = bytes_waiting(fd);
	} else {
		return;
	}
	*array_push(inputs) = input;
}

void inputs_mark(struct inputs *inputs)
{
	struct descriptors all = { 0 };
	descriptors_list(&all);
	array_each (fd, &all)
		mark(inputs, *fd, &all);
	free(all.items);
}

bool inputs_hear(struct inputs *inputs, const siginfo_t *info)
{
	if (info->si_signo != SIGIO || info->si_code != SI_KERNEL)
		return false;
	/* The signal does not say which pipe it is about. */
	bool is_ours = false;
	array_each (input, inputs) {
		if (input->listener >= 0) {
			input->grows = true;
			is_ours = true;
		}
	}
	return is_ours;
}

void inputs_stop_listening(struct inputs *inputs)
{
	array_each (input, inputs)
		if (input->listener >= 0)
			fcntl(input->listener, F_SETFL, O_NONBLOCK);
}

bool inputs_are_used_up(const struct inputs *inputs)
{
	array_each (input, inputs)
		if (!input->is_file && (input->grows || bytes_waiting(input->fd) != input->waiting))
			return true;
	return false;
}

void inputs_rewind(const struct inputs *inputs)
{
	array_each (input, inputs)
		if (input->is_file)
			lseek(input->fd, input->offset, SEEK_SET);
}

void inputs_release(struct inputs *inputs)
{
	array_each (input, inputs)
		descriptor_close(&input->listener);
	free(inputs->items);
	*inputs = (struct inputs){ 0 };
}
