#include "store/mend.h"

#include "machine/glibc.h"

#include <ctype.h>

char *mend_pkgconfig(const char *text, const char *home, const char *target)
{
	auto_strlist lines = { 0 };
	struct strbuf out = { 0 };
	strbuf_puts(&out, "cudaroot=");
	for (const char *at = home; *at; at++) {
		if (strchr(" \t'\"\\#", *at))
			strbuf_putc(&out, '\\');
		strbuf_putc(&out, *at);
	}
	strlist_split(&lines, text, '\n');
	strlist_each (line, &lines) {
		const char *stubs = strstr(line, "/stubs") ? "/stubs" : "";
		if (str_after(line, "prefix=") || str_after(line, "exec_prefix="))
			strbuf_printf(&out, "\n%.*s=${cudaroot}", (int)strcspn(line, "="), line);
		else if (str_after(line, "libdir="))
			strbuf_printf(&out, "\nlibdir=${cudaroot}/targets/%s/lib%s", target, stubs);
		else if (str_after(line, "includedir="))
			strbuf_printf(&out, "\nincludedir=${cudaroot}/targets/%s/include", target);
		else if (str_after(line, "Libs:") && !*stubs &&
		         str_matches("*-lcuda *-lnvidia-ml", line))
			strbuf_printf(&out, "\nLibs: -L${libdir}/stubs%s", line + strlen("Libs:"));
		else if (!str_after(line, "cudaroot="))
			strbuf_printf(&out, "\n%s", line);
	}
	return strbuf_detach(&out);
}

#define PLAIN_PROFILE                                                                              \
	"TOP = $(_HERE_)/..\n"                                                                     \
	"CICC_PATH = $(TOP)/nvvm/bin\n"                                                            \
	"NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"                                             \
	"PATH += $(CICC_PATH):$(_HERE_):\n"                                                        \
	"INCLUDES += \"-I$(TOP)/$(_TARGET_DIR_)/include\" $(_SPACE_)\n"                            \
	"LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs\" "          \
	"\"-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)\"\n"

const char *mend_plain_profile(struct version toolkit)
{
	if (!version_at_least(toolkit, 13, 0))
		return PLAIN_PROFILE;
	return PLAIN_PROFILE
	        "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/$(_TARGET_DIR_)/include/cccl\" $(_SPACE_)\n";
}

/* Where the specifier goes, if the line declares or defines one of these C functions without
 * one. The C++ overloads for float are declared in another way, and are left alone. */
static const char *specifier_place(const char *line, const struct glibc_clash *clash)
{
	const char *rest = str_after(line, "__func__(");
	if (!rest && str_after(line, "extern "))
		rest = strstr(line, "__device_builtin__");
	const char *open = rest ? strchr(rest, '(') : NULL;
	const char *close = open ? strchr(open, ')') : NULL;
	if (!close)
		return NULL;
	const char *start = open;
	while (start > rest && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
		start--;
	auto_free char *name = xstrndup(start, (size_t)(open - start));
	bool bare = !close[1 + strspn(close + 1, "); \t\r")];
	return bare && str_has_word(clash->functions, name) ? close + 1 : NULL;
}

static void add_preamble(struct strbuf *out)
{
	strbuf_puts(
	        out,
	        "/* Added by cudaenv: newer glibcs declare some of these functions too, as not throwing. */\n"
	        "#if defined(__cplusplus) && defined(__linux__) && !defined(__CUDACC_RTC__)\n"
	        "#include <features.h>\n#endif\n");
	for (size_t i = 0; i < GLIBC_CLASHES; i++) {
		unsigned minor = glibc_clashes[i].glibc_minor;
		strbuf_printf(
		        out,
		        "#undef __CUDAENV_GLIBC_2_%u\n"
		        "#if defined(__cplusplus) && defined(__USE_GNU) && defined(__GLIBC_MINOR__) && __GLIBC_MINOR__ >= %u\n"
		        "#define __CUDAENV_GLIBC_2_%u __THROW\n#else\n#define __CUDAENV_GLIBC_2_%u\n#endif\n",
		        minor, minor, minor, minor);
	}
	strbuf_puts(out, "#line 1\n");
}

char *mend_math_header(const char *text, struct version toolkit)
{
	auto_strlist lines = { 0 };
	auto_strbuf out = { 0 };
	bool edited = false;
	strlist_split(&lines, text, '\n');
	for (size_t n = 0; n < lines.count; n++) {
		for (size_t i = 0; i < GLIBC_CLASHES; i++) {
			const char *line = lines.items[n];
			const char *at = glibc_clash_affects(&glibc_clashes[i], toolkit)
			                         ? specifier_place(line, &glibc_clashes[i])
			                         : NULL;
			if (!at)
				continue;
			str_replace(&lines.items[n],
			            xasprintf("%.*s __CUDAENV_GLIBC_2_%u%s", (int)(at - line), line,
			                      glibc_clashes[i].glibc_minor, at));
			edited = true;
		}
	}
	if (!edited)
		return NULL;
	auto_free char *body = strlist_join(&lines, "\n");
	add_preamble(&out);
	strbuf_puts(&out, body);
	return strbuf_detach(&out);
}
