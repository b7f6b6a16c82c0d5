#include "build/outputs.h"

#include "base/fs.h"
#include "build/descriptors.h"
#include "build/terminal.h"

#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>

enum {
	BRIEFLY_MS = 250,
	LINGER_MS = 50,
	BYTES_BEFORE = 64,
};

/* Appends the bytes from `start` up to `end`, or as many of them as the file has. */
static void read_range(int fd, off_t start, off_t end, struct strbuf *text)
{
	char chunk[65536];
	while (start < end) {
		ssize_t got = pread(fd, chunk, MIN(sizeof(chunk), (size_t)(end - start)), start);
		if (got <= 0)
			return;
		strbuf_add(text, chunk, (size_t)got);
		start += got;
	}
}

static void read_before_start(const struct output *output, struct strbuf *text)
{
	off_t start = output->file.start;
	read_range(output->file.reader, MAX(start - BYTES_BEFORE, 0), start, text);
}

/* The reader is -1 if we may write the file but not read it. Then only its growth is seen. */
static void watch_file(struct output *output, const struct stat *st)
{
	bool appends = fcntl(output->fd, F_GETFL) & O_APPEND;
	output->watch = WATCH_FILE;
	output->file.reader = descriptor_reopen(output->fd);
	output->file.size = st->st_size;
	output->file.start = appends ? st->st_size : lseek(output->fd, 0, SEEK_CUR);
	read_before_start(output, &output->file.before);
}

/* Where the command's writing has ended. If the size is as it was, it may have overwritten some. */
static off_t end_of_new_part(const struct output *output)
{
	struct stat st;
	if (fstat(output->fd, &st) != 0)
		return output->file.start;
	bool appends = fcntl(output->fd, F_GETFL) & O_APPEND;
	return appends || st.st_size != output->file.size ? st.st_size
	                                                  : lseek(output->fd, 0, SEEK_CUR);
}

static void read_new_part(const struct output *output, struct strbuf *tail)
{
	/* 'echo failed >/dev/stderr' opens the file again, and empties it. */
	auto_strbuf before = { 0 };
	read_before_start(output, &before);
	bool is_begun_anew =
	        before.length != output->file.before.length ||
	        memcmp(strbuf_text(&before), strbuf_text(&output->file.before), before.length) != 0;
	off_t start = is_begun_anew ? 0 : output->file.start;
	off_t end = end_of_new_part(output);
	read_range(output->file.reader, MAX(start, end - TAIL_LIMIT), end, tail);
}

static bool can_be_copied_to(int fd, const struct stat *st)
{
	/* If the reader has gone already, even the command's first write must fail. */
	if (poll(&(struct pollfd){ .fd = fd }, 1, 0) != 0)
		return false;
	int type = 0;
	socklen_t size = sizeof(type);
	if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0)
		return type == SOCK_STREAM;
	return S_ISFIFO(st->st_mode) || is_null_device(st) || isatty(fd);
}

static void watch(struct output *output, int fd)
{
	struct stat st;
	*output = (struct output){ .fd = fd };
	if (!descriptor_allows(fd, O_WRONLY) || fstat(fd, &st) != 0)
		return;
	if (S_ISREG(st.st_mode))
		watch_file(output, &st);
	else if (can_be_copied_to(fd, &st) && copier_start(&output->copier, fd))
		output->watch = WATCH_COPY;
}

void outputs_watch(struct outputs *outputs)
{
	struct stat st;
	bool has_stdout = descriptor_allows(STDOUT_FILENO, O_WRONLY);
	outputs->is_stored = has_stdout && fstat(STDOUT_FILENO, &st) == 0 && !is_null_device(&st) &&
	                     !isatty(STDOUT_FILENO);
	outputs->are_one = has_stdout && descriptor_allows(STDERR_FILENO, O_WRONLY) &&
	                   descriptors_share_file(STDOUT_FILENO, STDERR_FILENO);
	watch(array_push(outputs), STDOUT_FILENO);
	if (!outputs->are_one)
		watch(array_push(outputs), STDERR_FILENO);
}

void outputs_connect(const struct outputs *outputs)
{
	array_each (output, outputs) {
		if (output->watch != WATCH_COPY)
			continue;
		dup2(output->copier.inlet, output->fd);
		if (outputs->are_one)
			dup2(output->copier.inlet, STDERR_FILENO);
	}
}

void outputs_close_inlets(struct outputs *outputs)
{
	array_each (output, outputs)
		if (output->watch == WATCH_COPY)
			descriptor_close(&output->copier.inlet);
}

void outputs_suspend(const struct outputs *outputs)
{
	array_each (output, outputs) {
		if (output->watch != WATCH_COPY || !output->copier.is_terminal)
			continue;
		/* The command may be a script whose pager is still tidying the screen. */
		poll(NULL, 0, LINGER_MS);
		copier_flush(&output->copier, BRIEFLY_MS);
		output->copier.state->in_background = true;
	}
}

void outputs_resume(const struct outputs *outputs)
{
	array_each (output, outputs) {
		if (output->watch != WATCH_COPY)
			continue;
		output->copier.state->in_background = terminal_is_anothers(output->fd);
		/* SIGSTOP may have gone to the whole group, and SIGCONT to cudaenv alone. */
		kill(output->copier.helper.pid, SIGCONT);
	}
}

int outputs_finish(const struct outputs *outputs, bool patiently)
{
	int lost = 0;
	array_each (output, outputs) {
		if (output->watch != WATCH_COPY)
			continue;
		copier_finish(&output->copier, patiently ? -1 : BRIEFLY_MS);
		if (!lost)
			lost = output->copier.state->write_error;
	}
	return lost;
}

void outputs_linger(const struct outputs *outputs)
{
	array_each (output, outputs)
		if (output->watch == WATCH_COPY)
			copier_await_end(&output->copier, LINGER_MS);
}

void outputs_read(const struct outputs *outputs, struct strbuf *tail)
{
	array_each (output, outputs) {
		if (tail->length)
			strbuf_putc(tail, '\n');
		if (output->watch == WATCH_FILE)
			read_new_part(output, tail);
		if (output->watch == WATCH_COPY)
			tail_ring_read(&output->copier.state->tail, tail);
	}
}

bool outputs_hold_data(const struct outputs *outputs)
{
	if (!outputs->is_stored || outputs->are_one)
		return false;
	const struct output *output = &outputs->items[0];
	if (output->watch == WATCH_FILE)
		return end_of_new_part(output) != output->file.start;
	return output->watch == WATCH_NOTHING || output->copier.state->tail.total > 0;
}

void outputs_release(struct outputs *outputs)
{
	array_each (output, outputs) {
		if (output->watch == WATCH_COPY)
			copier_release(&output->copier);
		if (output->watch == WATCH_FILE) {
			descriptor_close(&output->file.reader);
			strbuf_release(&output->file.before);
		}
	}
	free(outputs->items);
	*outputs = (struct outputs){ 0 };
}
