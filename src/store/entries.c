#include "store/entries.h"

bool entries_take(struct archive *archive, const struct entry_taker *taker, struct error *err)
{
	for (;;) {
		struct archive_entry *entry = NULL;
		int status = archive_read_next_header(archive, &entry);
		if (status == ARCHIVE_EOF)
			return true;
		if (status != ARCHIVE_OK && !(status == ARCHIVE_WARN && taker->allows_warnings))
			return taker->explain(taker->context, archive, err);
		if (!taker->take(taker->context, archive, entry, err))
			return false;
	}
}
