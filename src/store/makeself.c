#include "store/makeself.h"

#include "base/version.h"

/* From makeself 2.4.5 the header has skip="N"; before, offset=`head -n N ...`. Either way the
 * payload starts after line N. */
static unsigned stated_lines(const char *line)
{
	line += strspn(line, " \t");
	const char *head = str_after(line, "offset=") ? strstr(line, "head -n ") : NULL;
	return version_of(head ? head + strlen("head -n ") : str_after(line, "skip=\"")).part[0];
}

size_t makeself_payload(const char *start, size_t length, struct error *err)
{
	unsigned lines = 0;
	size_t offset = 0;
	bool is_script = length > 2 && start[0] == '#' && start[1] == '!';
	for (unsigned seen = 0; is_script && offset < length;) {
		const char *end = memchr(start + offset, '\n', length - offset);
		if (!end)
			break;
		auto_free char *line = xstrndup(start + offset, (size_t)(end - start) - offset);
		lines = lines ? lines : stated_lines(line);
		offset = (size_t)(end - start) + 1;
		if (++seen == lines)
			return offset;
	}
	error_set(err, "%s", lines ? "its header is cut short" : "it is not a makeself runfile");
	error_hint(err, "give the whole cuda_*_linux.run, as NVIDIA publishes it");
	return 0;
}
