/* dialect.h - how each shell and file format spells a change of the environment. */
#pragma once

#include "base/environ.h"

struct dialect {
	const char *names; /* blank-separated; the first is the standard one */
	bool is_shell;
	/* The text as one word that stays text, whatever it holds. */
	char *(*quote)(const char *text);
	/* Appends one change. A NULL value unsets. */
	void (*assign)(struct strbuf *out, const char *name, const char *value);
};

/* sh (also bash, zsh), fish, csh (tcsh), dotenv or github; NULL for any other name. */
const struct dialect *dialect_named(const char *name);

/* Appends what gives these variables their values in env. */
void dialect_write(const struct dialect *dialect, struct strbuf *out, const struct strlist *names,
                   const struct strlist *env);
