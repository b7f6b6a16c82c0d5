#include "build/copier.h"

#include "base/fs.h"
#include "build/descriptors.h"
#include "build/terminal.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

enum {
	/* The most that a pipe can be made to hold without privileges. One read empties the pipe,
	 * and so never ends in the middle of a write that was atomic. */
	CHUNK = 1 << 20,
	/* More than a pseudo-terminal holds. It gives its content in several reads. */
	TERMINAL_CAPACITY = 1 << 17,
	/* A program changes modes next to its output, so the terminal is tended 1 ms after that,
	 * and then at intervals that double up to this. */
	TEND_EVERY_MS = 32,
};

/* The copier answers a request with the same message. */
enum request {
	REQUEST_FLUSH,
	REQUEST_FINISH,
};

/* What the copier's own process works with. */
struct copying {
	struct helper parent;
	int source, target;
	bool is_terminal;
	bool tends_terminal; /* until the command has ended */
	struct terminal terminal;
	struct copier_state *state;
	char *chunk;
};

/* How much to write at once. Other processes may be writing to the same pipe, and only a write of
 * up to PIPE_BUF bytes is never mixed with theirs. So each write is whole lines within that. */
static size_t next_piece(const char *data, size_t length)
{
	if (length <= PIPE_BUF)
		return length;
	const char *end = memrchr(data, '\n', PIPE_BUF);
	if (!end)
		end = memchr(data, '\n', length);
	return end ? (size_t)(end - data) + 1 : length;
}

/* False with errno. Whoever opened the target may have made it non-blocking. */
static bool write_lines(int target, const char *data, size_t length)
{
	while (length) {
		ssize_t done = write(target, data, next_piece(data, length));
		if (done < 0 && errno != EAGAIN)
			return false;
		if (done < 0) {
			poll(&(struct pollfd){ .fd = target, .events = POLLOUT }, 1, -1);
			continue;
		}
		data += done;
		length -= (size_t)done;
	}
	return true;
}

/* Passes on what one read gives, and returns its length. The copier ends when the last writer or
 * the reader has gone. The command's next write then fails as it would have without a copier. */
static size_t copy_once(struct copying *copying)
{
	ssize_t got = read(copying->source, copying->chunk, CHUNK);
	/* Linux can report a terminal's hangup just before the last output arrives. */
	if (got < 0 && errno == EIO)
		got = read(copying->source, copying->chunk, CHUNK);
	if (got < 0 && errno == EAGAIN)
		return 0;
	if (got <= 0)
		_exit(0);
	tail_ring_add(&copying->state->tail, copying->chunk, (size_t)got);
	if (copying->tends_terminal)
		terminal_before_write(&copying->terminal, copying->state->in_background);
	if (!write_lines(copying->target, copying->chunk, (size_t)got)) {
		if (errno != EPIPE && errno != ECONNRESET && !copying->is_terminal)
			copying->state->write_error = errno;
		_exit(0);
	}
	return (size_t)got;
}

/* Passes on what is waiting now. A background child may never stop adding to it. */
static void flush(struct copying *copying)
{
	size_t total = 0;
	size_t got;
	do {
		got = copy_once(copying);
		total += got;
	} while (got && copying->is_terminal && total < TERMINAL_CAPACITY);
	if (copying->tends_terminal)
		terminal_before_write(&copying->terminal, copying->state->in_background);
}

static void answer(struct copying *copying)
{
	/* If cudaenv was killed, so was the command. */
	int request = REQUEST_FINISH;
	bool has_parent = helper_receive(&copying->parent, &request, 0);
	flush(copying);
	if (request == REQUEST_FINISH) {
		/* Without our own hold on the stand-in, its last writer's leaving can be seen. */
		copying->tends_terminal = false;
		descriptor_close(&copying->terminal.slave);
		struct pollfd source = { .fd = copying->source };
		while (poll(&source, 1, 0) > 0 && (source.revents & POLLHUP))
			copy_once(copying);
	}
	if (has_parent)
		helper_send(&copying->parent, request);
	else
		descriptor_close(&copying->parent.socket);
}

static _Noreturn void serve(struct copying *copying)
{
	copying->chunk = xrealloc(NULL, CHUNK);
	fcntl(copying->source, F_SETFL, O_NONBLOCK);
	for (int pause = 1;; pause = MIN(2 * pause, TEND_EVERY_MS)) {
		struct pollfd ready[] = {
			{ .fd = copying->source, .events = POLLIN },
			{ .fd = copying->parent.socket, .events = POLLIN },
			{ .fd = copying->target }, /* only its reader's leaving is reported */
		};
		poll(ready, ARRAY_SIZE(ready), copying->tends_terminal ? pause : -1);
		if (ready[0].revents && copy_once(copying))
			pause = 1;
		if (ready[2].revents)
			_exit(0);
		if (ready[1].revents)
			answer(copying);
		if (copying->tends_terminal)
			terminal_tend(&copying->terminal, copying->state->in_background);
	}
}

/* Opens the pseudo-terminal or the pipe, and returns the command's end of it, or -1. */
static int open_source(struct copying *copying)
{
	if (copying->is_terminal) {
		if (!terminal_open(&copying->terminal, copying->target))
			return -1;
		copying->source = copying->terminal.master;
		return copying->terminal.slave;
	}
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return -1;
	copying->source = ends[0];
	return ends[1];
}

bool copier_start(struct copier *copier, int target)
{
	struct copying copying = { .source = -1, .target = target, .terminal.slave = -1 };
	copying.is_terminal = copying.tends_terminal = isatty(target);
	auto_close int inlet = open_source(&copying);
	auto_close int source = copying.source;
	if (inlet < 0)
		return false;
	copying.state = mmap(NULL, sizeof(*copying.state), PROT_READ | PROT_WRITE,
	                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (copying.state == MAP_FAILED)
		return false;
	copying.state->in_background = terminal_is_anothers(target);

	int keep[] = { source, target, copying.terminal.slave };
	struct helper helper;
	if (!helper_fork(&helper, "output-copier", keep, ARRAY_SIZE(keep))) {
		munmap(copying.state, sizeof(*copying.state));
		return false;
	}
	if (helper.pid == 0) {
		copying.parent = helper;
		serve(&copying);
	}
	*copier = (struct copier){ helper, fd_steal(&inlet), copying.is_terminal, copying.state };
	return true;
}

static void ask(const struct copier *copier, enum request request, int milliseconds)
{
	/* The copier may have been stopped with the group, and the command alone continued. */
	kill(copier->helper.pid, SIGCONT);
	if (!helper_send(&copier->helper, request))
		return;
	/* The answer to an earlier request may come first, if that one ran out of time. */
	int answered = -1;
	while (answered != (int)request)
		if (!helper_receive(&copier->helper, &answered, milliseconds))
			return;
}

void copier_flush(const struct copier *copier, int milliseconds)
{
	ask(copier, REQUEST_FLUSH, milliseconds);
}

void copier_finish(const struct copier *copier, int milliseconds)
{
	ask(copier, REQUEST_FINISH, milliseconds);
}

bool copier_await_end(const struct copier *copier, int milliseconds)
{
	return poll(&(struct pollfd){ .fd = copier->helper.socket }, 1, milliseconds) > 0;
}

void copier_release(struct copier *copier)
{
	if (copier_await_end(copier, 0))
		waitpid(copier->helper.pid, NULL, 0);
	descriptor_close(&copier->helper.socket);
	descriptor_close(&copier->inlet);
	munmap(copier->state, sizeof(*copier->state));
}
