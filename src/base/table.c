#include "base/table.h"

#include "base/rows.h"

enum {
	MOST_COLUMNS = 16
};

/* The layout's columns, in the order in which the file has them. */
struct heading {
	const struct table_column *items[MOST_COLUMNS];
	size_t count;
};

static bool heading_has(const struct heading *heading, const struct table_column *column)
{
	for (size_t i = 0; i < heading->count; i++)
		if (heading->items[i] == column)
			return true;
	return false;
}

static bool read_heading(struct heading *heading, const struct table_column *columns, char *comment,
                         struct error *err)
{
	for (char *name; (name = strsep(&comment, "\t"));) {
		const struct table_column *column = columns;
		while (column->name && !str_eq(column->name, name))
			column++;
		if (!column->name || heading_has(heading, column) || heading->count == MOST_COLUMNS)
			return error_set(err, "unexpected column '%s'", name);
		heading->items[heading->count++] = column;
	}
	for (const struct table_column *column = columns; column->name; column++)
		if (!heading_has(heading, column))
			return error_set(err, "no column '%s'", column->name);
	return true;
}

static bool read_field(void *member, enum table_type type, const char *field)
{
	bool none = str_eq(field, "-");
	switch (type) {
	case TABLE_TEXT:
		*(const char **)member = none ? NULL : field;
		return *field != '\0';
	case TABLE_FLAG:
		*(bool *)member = str_eq(field, "yes");
		return *(bool *)member || str_eq(field, "no");
	case TABLE_NUMBER:
		*(int *)member = str_to_int(field);
		return none || str_only(field, "0123456789");
	case TABLE_VERSION:
		return none || version_parse(field, member);
	}
	return false;
}

static bool read_row(char *row, const struct heading *heading, char *line, struct error *err)
{
	for (size_t i = 0; i < heading->count; i++) {
		const struct table_column *column = heading->items[i];
		const char *field = strsep(&line, "\t");
		if (!field || !read_field(row + column->offset, column->type, field))
			return error_set(err, "'%s' does not suit the column '%s'",
			                 str_or(field, ""), column->name);
	}
	return !line || error_set(err, "'%s' is in no column", line);
}

bool table_parse(struct table *table, const struct table_layout *layout, const char *text,
                 struct error *err)
{
	struct heading heading = { 0 };
	char *last_comment = NULL;
	char *rest = table->fields = xstrdup(text);
	for (int number = 1; rest; number++) {
		char *line = strsep(&rest, "\n");
		if (*line == '#')
			last_comment = line + strspn(line, "# ");
		if (*line == '#' || !*line)
			continue;
		if (!heading.count && !read_heading(&heading, layout->columns, last_comment, err))
			return error_wrap(err, "the heading of %s", layout->file);
		table->rows = array_grow(table->rows, table->count, layout->row_size);
		char *row = (char *)table->rows + table->count++ * layout->row_size;
		if (!read_row(row, &heading, line, err))
			return error_wrap(err, "%s:%d", layout->file, number);
	}
	return table->count || error_set(err, "%s has no rows", layout->file);
}

void table_release(struct table *table)
{
	free(table->rows);
	free(table->fields);
	*table = (struct table){ 0 };
}

struct table table_load(const struct table_layout *layout)
{
	struct table table = { 0 };
	auto_error err = { 0 };
	/* The file is built into the program, so a fault in it is a bug that no user can mend. */
	if (!table_parse(&table, layout, asset_text(layout->file), &err))
		abort();
	return table;
}
