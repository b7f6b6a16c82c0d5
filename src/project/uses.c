#include "project/uses.h"

#include "base/table.h"

/* A row of share/tables/uses.tsv. */
struct use {
	const char *part, *title, *headers, *links, *package;
};
DECLARE_TABLE(uses, struct use);
DEFINE_TABLE(uses, struct use, COLUMN(part), COLUMN(title), COLUMN(headers), COLUMN(links),
             COLUMN(package))

DECLARE_TABLE(framework_uses, struct framework_use);
DEFINE_TABLE(framework_uses, struct framework_use, COLUMN(framework), COLUMN(headers),
             COLUMN(words), COLUMN(to_build), COLUMN(to_run), COLUMN(for_cmake))

/* One column of uses.tsv, with one item for each pattern. It is split once, since a large project
 * asks about every #include. */
struct patterns {
	struct pattern {
		const char *text, *part;
	} * items;
	size_t count;
};

static void add_patterns(struct patterns *patterns, const char *texts, const char *part)
{
	auto_strlist list = { 0 };
	strlist_words(&list, texts, " ");
	strlist_each (text, &list)
		*array_push(patterns) = (struct pattern){ xstrdup(text), part };
}

static const char *part_matching(const struct patterns *patterns, const char *name)
{
	array_each (pattern, patterns)
		if (*pattern->text == *name && str_fits(pattern->text, name))
			return pattern->part;
	return NULL;
}

const char *part_of_header(const char *header)
{
	static struct patterns patterns;
	if (!patterns.count)
		array_each (use, uses_table())
			add_patterns(&patterns, use->headers, use->part);
	return part_matching(&patterns, header);
}

const char *part_of_link_name(const char *name)
{
	static struct patterns patterns;
	if (!patterns.count)
		array_each (use, uses_table())
			add_patterns(&patterns, use->links, use->part);
	return part_matching(&patterns, name);
}

const char *part_of_cmake_package(const char *name)
{
	array_each (use, uses_table())
		if (use->package && str_eq(use->package, name))
			return use->part;
	return NULL;
}

const char *part_called(const char *name)
{
	return str_or(part_of_link_name(name), part_of_cmake_package(name));
}

const char *part_title(const char *part)
{
	array_each (use, uses_table())
		if (str_eq(use->part, part))
			return use->title;
	return part;
}

bool is_static_link(const char *name)
{
	const char *part = part_of_link_name(name);
	return strstr(name, "_static") && part &&
	       str_has_word("cublas cufft curand cusolver cusparse nvjitlink nvrtc npp nvjpeg",
	                    part);
}

const struct framework_use *framework_use(enum framework_kind kind)
{
	static const struct framework_use none;
	array_each (use, framework_uses_table())
		if (str_eq(use->framework, framework_package(kind)))
			return use;
	return &none;
}
