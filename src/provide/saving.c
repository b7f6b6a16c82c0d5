#include "provide/saving.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/process.h"
#include "select/ini.h"
#include "select/lockfile.h"

#include <errno.h>
#include <signal.h>
#include <sys/file.h>

/* The directory is locked, since the file is replaced and may not exist yet. */
int project_files_take_turn(const char *pin_path)
{
	auto_free char *real = path_resolve(pin_path);
	auto_free char *dir = path_parent(real);
	auto_close int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	double start = clock_seconds();
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK || clock_seconds() - start > LOCK_WAIT_BRIEFLY)
			return -1;
		usleep(10000);
	}
	return fd_steal(&fd);
}

/* A new text that is on disk, but not yet in its place. */
struct staged {
	char *target; /* with links resolved */
	char *temporary;
	mode_t mode;
};

static void staged_release(struct staged *staged)
{
	if (staged->temporary)
		unlink(staged->temporary);
	free(staged->temporary);
	free(staged->target);
}

static mode_t mode_to_keep(const char *path)
{
	struct stat st;
	mode_t mask = umask(0);
	umask(mask);
	return stat(path, &st) == 0 ? st.st_mode & 0777 : 0666 & ~mask;
}

static bool cannot_write(struct error *err)
{
	return error_hint(
	        err,
	        "nothing has changed; make room or get the right to write there, or use 'cudaenv shell'");
}

/* Projects may share a file through links. A link from a stranger may lead anywhere, so its target
 * must have one of these names. */
static bool stage(struct staged *staged, const char *path, const char *text, const char *names,
                  struct error *err)
{
	staged->target = path_resolve(path);
	if (!str_matches(names, path_base(staged->target))) {
		error_set(err, "'%s' is a link to '%s', which is no project file", path,
		          staged->target);
		return error_hint(err, "edit that file yourself, or remove the link");
	}
	if (strlen(text) > INI_LIMIT) {
		error_set(err, "'%s' would grow past the %d KiB that cudaenv reads", path,
		          INI_LIMIT >> 10);
		return error_hint(err, "nothing has changed; shorten it, and try again");
	}
	staged->mode = mode_to_keep(staged->target);
	staged->temporary = fs_stage(staged->target, text, strlen(text), staged->mode, err);
	return staged->temporary || cannot_write(err);
}

static bool publish(const struct staged *staged, struct error *err)
{
	return !staged->temporary || fs_rename(staged->temporary, staged->target, err) ||
	       cannot_write(err);
}

static bool publish_pin(const struct project_files *files, const struct staged *pin,
                        struct error *err)
{
	if (!files->pin_text || *files->pin_text)
		return publish(pin, err);
	return unlink(files->pin_path) == 0 ||
	       error_errno(err, "cannot remove '%s'", files->pin_path);
}

static void put_lock_back(const struct staged *lock, const char *old_text, struct error *err)
{
	auto_error failure = { 0 };
	if (old_text ? !fs_write(lock->target, old_text, strlen(old_text), lock->mode, &failure)
	             : !fs_remove(lock->target, &failure))
		error_put_hint(err, "the old lock could not be put back (%s); run 'cudaenv lock'",
		               failure.cause);
}

static bool stage_and_publish(const struct project_files *files, struct error *err)
{
	CLEANUP(staged_release) struct staged pin = { 0 };
	CLEANUP(staged_release) struct staged lock = { 0 };
	if (!str_empty(files->pin_text) && !stage(&pin, files->pin_path, files->pin_text,
	                                          PROJECT_FILE " " PROJECT_FILE_PLAIN, err))
		return false;
	if (files->lock_text && !str_eq(files->lock_text, files->old_lock_text) &&
	    !stage(&lock, files->lock_path, files->lock_text, LOCK_FILE, err))
		return false;
	/* The lock first: if the machine stops between the two, the user's own file is untouched.
	 */
	if (!publish(&lock, err))
		return false;
	if (publish_pin(files, &pin, err))
		return true;
	if (lock.temporary)
		put_lock_back(&lock, files->old_lock_text, err);
	return false;
}

bool project_files_save(const struct project_files *files, struct error *err)
{
	sigset_t all;
	sigset_t before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	bool saved = stage_and_publish(files, err);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return saved;
}
