/* Go: the #cgo and #include lines in the comment above `import "C"`. */
#include "project/reader.h"

/* `text` is such as "linux,amd64 LDFLAGS: -lcuda". */
static void note_directive(struct file *file, const char *text)
{
	auto_free char *head = xstrndup(text, strcspn(text, ":"));
	if (!strchr(str_trim(head), ' ') || strstr(head, "linux") || strchr(head, '!'))
		note_build_line(file, text);
}

void read_go(struct file *file)
{
	auto_lines lines = { 0 };
	if (!strstr(file->text, "\"C\""))
		return;
	for (char *line; (line = lines_next(&lines, file, true));) {
		const char *text = line + strspn(line, " \t/*");
		const char *include = str_after(text, "#include");
		if (str_after(text, "#cgo "))
			note_directive(file, text + strlen("#cgo "));
		if (!include)
			continue;
		include += strspn(include, " \t<\"");
		auto_free char *header = xstrndup(include, strcspn(include, ">\""));
		note_header(file, header);
	}
}
