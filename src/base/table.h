/* table.h - the tables of share/tables, read into arrays of structs.
 *
 * A table is lines of tab-separated fields. Lines that start with # are comments, and the last
 * comment before the first row names the columns. Each column fills the struct member of the same
 * name, so the order of the columns does not matter. The member's type says how a field is read:
 *
 *   const char *     the text; NULL for "-"
 *   bool             "yes" or "no"
 *   int              a decimal number; 0 for "-"
 *   struct version   a version; unknown for "-"
 *
 * For share/tables/pets.tsv,
 *
 *   DECLARE_TABLE(pets, struct pet);
 *   DEFINE_TABLE(pets, struct pet, COLUMN(name), COLUMN(legs))
 *
 * give the function pets_table(), whose result suits array_each(). It reads the table on its first
 * call, which must not race with another thread, and keeps the rows for ever. It aborts if the
 * table does not fit the struct; tests/unit/tables.c checks that every table does. */
#pragma once

#include "base/version.h"

enum table_type {
	TABLE_TEXT,
	TABLE_FLAG,
	TABLE_NUMBER,
	TABLE_VERSION,
};

struct table_column {
	const char *name; /* NULL ends a list of columns */
	size_t offset;
	enum table_type type;
};

struct table_layout {
	const char *file; /* below share/ */
	size_t row_size;
	const struct table_column *columns;
};

struct table {
	void *rows;
	size_t count;
	char *fields; /* the text that the rows point into */
};
#define auto_table CLEANUP(table_release) struct table

/* Fails if the heading and the layout do not name the same columns, or a row does not fit them. */
bool table_parse(struct table *table, const struct table_layout *layout, const char *text,
                 struct error *err);
void table_release(struct table *table);

/* Reads the built-in file of that layout, or aborts. For DEFINE_TABLE. */
struct table table_load(const struct table_layout *layout);

#define DECLARE_TABLE(name, row_type)                                                              \
	struct name##_table {                                                                      \
		const row_type *items;                                                             \
		size_t count;                                                                      \
	};                                                                                         \
	const struct name##_table *name##_table(void) __attribute__((returns_nonnull))

#define DEFINE_TABLE(name, row_type, ...)                                                          \
	const struct table_layout *name##_layout(void);                                            \
	const struct table_layout *name##_layout(void)                                             \
	{                                                                                          \
		typedef row_type table_row_type;                                                   \
		static const struct table_column columns[] = { __VA_ARGS__, { 0 } };               \
		static const struct table_layout layout = { "tables/" #name ".tsv",                \
			                                    sizeof(table_row_type), columns };     \
		return &layout;                                                                    \
	}                                                                                          \
	const struct name##_table *name##_table(void)                                              \
	{                                                                                          \
		static struct name##_table typed;                                                  \
		if (!typed.items) {                                                                \
			struct table table = table_load(name##_layout());                          \
			typed = (struct name##_table){ table.rows, table.count };                  \
		}                                                                                  \
		return &typed;                                                                     \
	}

/* Only as an argument of DEFINE_TABLE. */
#define COLUMN(member)                                                                             \
	{                                                                                          \
#member, offsetof(table_row_type, member),                                         \
		        _Generic(((table_row_type *)0)->member, const char *: TABLE_TEXT,         \
		                 bool: TABLE_FLAG, int: TABLE_NUMBER,                            \
		                 struct version: TABLE_VERSION)               \
	}
