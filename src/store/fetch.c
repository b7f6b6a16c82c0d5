#include "store/fetch.h"

#include "base/fs.h"
#include "base/report.h"
#include "base/workers.h"
#include "machine/host.h"
#include "store/digest.h"
#include "store/mirror.h"
#include "store/net.h"
#include "store/unpack.h"

#include <errno.h>
#include <pthread.h>

enum {
	MOST_WORKERS = 6
};
#define UNSTATED_SIZE_LIMIT (UINT64_C(16) << 30)

struct job {
	struct batch *batch;
	struct component *component;
	char *url;   /* NULL for a file that is read in place */
	char *path;  /* the download, or that file */
	char *stage; /* NULL if the archive stays packed */
	int write_fd, read_fd;
	uint64_t resumed;
	struct digest *digest;
	bool mismatch;
	/* Under the batch's mutex. */
	uint64_t available, consumed;
	bool complete;
};

struct batch {
	const struct settings *settings;
	struct job *items;
	size_t count;
	int decoders;
	package_filter *stored_name; /* NULL unless they are packages */
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	atomic_size_t next_download, next_decode;
	atomic_bool cancelled;
	/* Under the mutex. */
	size_t decoded;
	struct error err; /* the first one */
};

static void batch_release(struct batch *batch)
{
	array_each (job, batch) {
		free(job->url);
		free(job->path);
		free(job->stage);
		cleanup_close(&job->write_fd);
		cleanup_close(&job->read_fd);
		digest_cleanup(&job->digest);
	}
	free(batch->items);
	error_release(&batch->err);
}
#define auto_batch CLEANUP(batch_release) struct batch
#define BATCH(of)                                                                                  \
	{                                                                                          \
		.settings = (of), .mutex = PTHREAD_MUTEX_INITIALIZER,                              \
		.changed = PTHREAD_COND_INITIALIZER                                                \
	}

static void announce_and_unlock(struct batch *batch)
{
	pthread_cond_broadcast(&batch->changed);
	pthread_mutex_unlock(&batch->mutex);
}

static void give_up(struct batch *batch, struct error *err)
{
	pthread_mutex_lock(&batch->mutex);
	if (!batch->cancelled)
		error_move(&batch->err, err);
	batch->cancelled = true;
	announce_and_unlock(batch);
}

static bool save(void *context, const char *data, size_t length, struct error *err)
{
	struct job *job = context;
	if (!fs_write_all(job->write_fd, data, length))
		return error_errno(err, "cannot write '%s'", job->path);
	pthread_mutex_lock(&job->batch->mutex);
	job->available += length;
	announce_and_unlock(job->batch);
	return true;
}

static void download(struct job *job)
{
	uint64_t size = job->component->size;
	auto_error err = { 0 };
	struct transfer transfer = { .url = job->url,
		                     .offset = job->resumed,
		                     .size = size,
		                     .limit = size ? size : UNSTATED_SIZE_LIMIT,
		                     .sink = save,
		                     .context = job,
		                     .cancelled = &job->batch->cancelled };
	if (job->url && (!size || job->resumed < size) &&
	    !net_transfer(job->batch->settings, &transfer, &err)) {
		if (err.kind == ERROR_ABSENT)
			error_hint(
			        &err,
			        "the mirror lists this file but lacks it; a new release can take hours to arrive");
		give_up(job->batch, &err);
		return;
	}
	pthread_mutex_lock(&job->batch->mutex);
	job->complete = true;
	announce_and_unlock(job->batch);
}

/* What is hashed is what is decoded, so the file cannot change in between. */
static ssize_t follow(void *context, void *buffer, size_t size, struct error *err)
{
	struct job *job = context;
	struct batch *batch = job->batch;
	pthread_mutex_lock(&batch->mutex);
	while (job->consumed == job->available && !job->complete && !batch->cancelled)
		pthread_cond_wait(&batch->changed, &batch->mutex);
	uint64_t offset = job->consumed;
	size = job->available - offset < size ? (size_t)(job->available - offset) : size;
	job->consumed += size;
	pthread_mutex_unlock(&batch->mutex);

	errno = batch->cancelled ? ECANCELED : EIO;
	if (batch->cancelled || pread(job->read_fd, buffer, size, (off_t)offset) != (ssize_t)size) {
		error_errno(err, "cannot read '%s'", job->path);
		return -1;
	}
	digest_add(job->digest, buffer, size);
	return (ssize_t)size;
}

static bool check_digest(struct job *job, struct error *err)
{
	char rest[64 << 10];
	for (ssize_t got; (got = follow(job, rest, sizeof(rest), err));)
		if (got < 0)
			return false;
	struct component *component = job->component;
	auto_free char *actual = digest_finish(job->digest);
	if (!component->sha256)
		component->sha256 = xstrdup(actual);
	job->mismatch = !str_eq(actual, component->sha256);
	if (!job->mismatch)
		return true;
	if (job->url)
		unlink(job->path);
	error_set(err, "checksum mismatch for '%s': expected SHA-256 %s, got %s", component->name,
	          component->sha256, actual);
	return error_hint(
	        err,
	        "nothing was installed; try again, and if it persists, the mirror's copy of %s is damaged",
	        path_base(component->location));
}

/* A package is read from its file, and so only once that is whole. */
static bool unpack_package(struct job *job, struct error *err)
{
	auto_tree tree = { 0 };
	if (!check_digest(job, err))
		return false;
	if (store_start(&tree, job->stage, err) &&
	    package_unpack(&tree, job->path, job->batch->stored_name, err))
		return store_seal(&tree, err);
	return error_wrap(err, "cannot unpack '%s'", path_base(job->component->location));
}

static bool unpack(struct job *job, struct error *err)
{
	auto_tree tree = { 0 };
	struct unpacking how = { &tree, job->component->size, host_jobs(job->batch->settings),
		                 job->batch->decoders };
	bool runfile = job->component->format == ARCHIVE_RUNFILE;
	return store_start(&tree, job->stage, err) &&
	       (runfile ? unpack_runfile : unpack_archive)(&how, (struct input){ follow, job },
	                                                   err) &&
	       store_seal(&tree, err);
}

static bool unpack_and_check(struct job *job, struct error *err)
{
	auto_error unpacking = { 0 };
	bool unpacked = !job->stage || unpack(job, &unpacking);
	/* A damaged download usually breaks the decoder first; the digest is the better
	 * explanation. A fault of our own disk needs none. */
	if (!unpacking.code && !check_digest(job, err))
		return false;
	if (unpacked)
		return true;
	error_move(err, &unpacking);
	if (!err->hint)
		error_hint(err, "nothing was installed; get that file from NVIDIA again");
	return error_wrap(err, "cannot unpack '%s'", path_base(job->component->location));
}

static void decode(struct job *job)
{
	auto_error err = { 0 };
	if (job->batch->stored_name ? !unpack_package(job, &err) : !unpack_and_check(job, &err))
		give_up(job->batch, &err);
	pthread_mutex_lock(&job->batch->mutex);
	job->batch->decoded++;
	announce_and_unlock(job->batch);
}

static void *downloader(void *context)
{
	struct batch *batch = context;
	for (size_t i; !batch->cancelled && (i = batch->next_download++) < batch->count;)
		download(&batch->items[i]);
	return NULL;
}

static void *decoder(void *context)
{
	struct batch *batch = context;
	for (size_t i; !batch->cancelled && (i = batch->next_decode++) < batch->count;)
		decode(&batch->items[i]);
	return NULL;
}

static void watch(struct batch *batch)
{
	for (struct progress progress = { 0 }; !progress.finished;) {
		progress = (struct progress){ 0 };
		pthread_mutex_lock(&batch->mutex);
		array_each (job, batch) {
			progress.total +=
			        job->component->size ? job->component->size : job->available;

			progress.unpacked += job->consumed;
		}
		progress.finished = batch->cancelled || batch->decoded == batch->count;
		pthread_mutex_unlock(&batch->mutex);
		report_progress(&progress);
		if (!progress.finished)
			usleep(10000);
	}
}

static int at_most(int value, size_t limit)
{
	return (size_t)value < limit ? value : (int)limit;
}

static int larger_first(const void *a, const void *b)
{
	uint64_t first = ((const struct job *)a)->component->size;
	uint64_t second = ((const struct job *)b)->component->size;
	return (first < second) - (first > second);
}

static bool run(struct batch *batch, struct error *err)
{
	if (!batch->count)
		return true;
	qsort(batch->items, batch->count, sizeof(*batch->items), larger_first);
	net_start();
	/* As many connections as decoders: more would starve the archives that are being decoded.
	 */
	batch->decoders = at_most(at_most(host_jobs(batch->settings), MOST_WORKERS), batch->count);
	struct workers workers = { 0 };
	for (int i = 0; i < 2 * batch->decoders; i++)
		if (!workers_add(&workers, i % 2 ? decoder : downloader, batch))
			break;
	if (workers.count < 2) {
		error_errno(err, "cannot start a thread");
		give_up(batch, err);
	}
	watch(batch);
	workers_join(&workers);
	error_move(err, &batch->err);
	return !batch->cancelled;
}

static bool add_job(struct batch *batch, struct component *component, const char *download_path,
                    struct error *err)
{
	struct job *job = array_push(batch);
	*job = (struct job){ .batch = batch,
		             .component = component,
		             .url = mirror_url(batch->settings, component->location),
		             .path = mirror_file(batch->settings, component->location),
		             .write_fd = -1,
		             .read_fd = -1,
		             .digest = digest_new() };
	if (job->url) {
		auto_free char *dir = path_parent(download_path);
		job->path = xstrdup(download_path);
		if (!fs_mkdirs(dir, err))
			return false;
		/* Without a digest, nothing could tell whether a resumed file is whole. */
		job->write_fd = open(job->path,
		                     O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC |
		                             (component->sha256 ? 0 : O_TRUNC),
		                     0644);
		if (job->write_fd < 0)
			return error_errno(err, "cannot create '%s'", job->path);
	}
	struct stat st;
	job->read_fd = open(job->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (job->read_fd < 0 || fstat(job->read_fd, &st) != 0) {
		error_errno(err, "cannot read '%s'", job->path);
		return error_hint(
		        err,
		        "put that file back; for a mirror, run 'cudaenv mirror' again where there is a network");
	}
	job->resumed = job->available = (uint64_t)st.st_size;
	return S_ISREG(st.st_mode) || error_set(err, "'%s' is not a regular file", job->path);
}

/* What an earlier run left may have been damaged since. It is deleted now, so one more try tells.
 */
static bool worth_repeating(const struct batch *batch)
{
	array_each (job, batch)
		if (job->mismatch && job->url && job->resumed)
			return true;
	return false;
}

static bool store_batch(struct store *store, struct components *components,
                        package_filter *stored_name, bool *repeat, struct error *err)
{
	auto_batch batch = BATCH(store->settings);
	batch.stored_name = stored_name;
	array_each (component, components) {
		bool wanted = true;
		array_each (job, &batch)
			wanted = wanted && !(component->sha256 &&
			                     str_eq(job->component->sha256, component->sha256));
		if (!wanted)
			continue;
		auto_free char *path = store_download_path(store->settings, component);
		if (!add_job(&batch, component, path, err))
			return false;
		batch.items[batch.count - 1].stage = store_stage(store);
	}
	if (!run(&batch, err)) {
		*repeat = worth_repeating(&batch);
		return error_as(err, ERROR_FAILED); /* Never a reason to try another source. */
	}

	auto_strlist stages = { 0 };
	auto_strlist digests = { 0 };
	array_each (job, &batch) {
		strlist_add(&stages, job->stage);
		strlist_add(&digests, job->component->sha256);
	}
	if (!store_publish(store, &stages, &digests, err))
		return false;
	array_each (job, &batch)
		if (job->url)
			unlink(job->path);
	return true;
}

bool fetch_packages_into_store(struct store *store, struct components *components,
                               package_filter *stored_name, struct error *err)
{
	bool repeat = false;
	if (store_batch(store, components, stored_name, &repeat, err))
		return true;
	if (!repeat)
		return false;
	report(REPORT_NOTE, "a partial download was damaged; fetching it again");
	error_release(err);
	return store_batch(store, components, stored_name, &repeat, err);
}

bool fetch_into_store(struct store *store, struct components *components, struct error *err)
{
	return fetch_packages_into_store(store, components, NULL, err);
}

bool fetch_to_file(const struct settings *settings, struct component *component, const char *path,
                   bool *fetched, struct error *err)
{
	/* A file that is missing or cannot be read is fetched. */
	auto_error absent = { 0 };
	auto_free char *present = digest_file(path, &absent);
	*fetched = !present || (component->sha256 && !str_eq(present, component->sha256));
	if (!*fetched) {
		str_replace(&component->sha256, str_steal(&present));
		return true;
	}

	auto_batch batch = BATCH(settings);
	auto_free char *partial = xasprintf("%s.part", path);
	auto_free char *dir = path_parent(path);
	if (!fs_mkdirs(dir, err) || !add_job(&batch, component, partial, err))
		return false;
	if (!run(&batch, err)) {
		if (!worth_repeating(&batch))
			return false;
		error_release(err);
		return fetch_to_file(settings, component, path, fetched, err);
	}
	const struct job *job = &batch.items[0];
	if (!job->url && (!fs_remove(partial, err) || !fs_copy(job->path, AT_FDCWD, partial, 0644)))
		return error_errno(err, "cannot write '%s'", partial);
	return fs_sync(dir, err) && fs_rename(partial, path, err);
}
