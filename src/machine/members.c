#include "machine/members.h"

#include "base/fs.h"

#include <archive.h>
#include <sys/mman.h>

enum {
	BLOCK = 64 << 10
};

bool is_static_library(const char *path)
{
	auto_free char *real = path_resolve(path);
	return fs_starts_with(real, "!<arch>\n");
}

static bool read_members(struct binary *binary, struct archive *archive, const char *path)
{
	struct archive_entry *entry = NULL;
	int status = archive_read_open_filename(archive, path, BLOCK);
	while (status == ARCHIVE_OK &&
	       (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
		auto_close int member = memfd_create("member", MFD_CLOEXEC);
		if (member < 0 || archive_read_data_into_fd(archive, member) != ARCHIVE_OK)
			return false;
		binary_add_code_of(binary, member);
	}
	return status == ARCHIVE_EOF;
}

bool static_library_read(struct binary *binary, const char *path, struct error *err)
{
	struct archive *archive = archive_read_new();
	archive_read_support_format_ar(archive);
	binary->path = xstrdup(path);
	bool done = read_members(binary, archive, path) ||
	            error_set(err, "'%s' is cut short or damaged", path);
	archive_read_free(archive);
	return done;
}
