/* Makefiles, with their conditions followed as far as plain variables decide them. */
#include "project/reader.h"

#include "base/environ.h"

enum {
	MOST_VARIABLES = 2000,
	LONGEST_VALUE = 200,
};

struct statement {
	char *text;
	char *assigns; /* the variable, or NULL */
	int line;
	enum certainty certainty;
};

struct makefile {
	struct file *file;
	struct strlist variables; /* the value "$" is unknown */
	struct conditions conditions;
	struct statement *items;
	size_t count;
};

static void makefile_release(struct makefile *make)
{
	array_each (statement, make) {
		free(statement->text);
		free(statement->assigns);
	}
	free(make->items);
	strlist_release(&make->variables);
	conditions_release(&make->conditions);
}

/* The name in "$(NAME)" or "${NAME}", or NULL. */
static char *reference(const char *text)
{
	if (!str_after(text, "$(") && !str_after(text, "${"))
		return NULL;
	size_t length = strcspn(text + 2, ")} $");
	return length && text[2 + length] && !text[3 + length] ? xstrndup(text + 2, length) : NULL;
}

static const char *value_of(const struct makefile *make, const char *name)
{
	const char *given = env_get(&make->file->reading->given, name);
	if (given)
		return given;
	if (truth_of_name(name) == IS_TRUE) /* Whoever uses cudaenv wants CUDA on. */
		return "1";
	const char *own = env_get(&make->variables, name);
	if (!own && str_has_word("CUDA_HOME CUDA_PATH CUDACXX", name))
		return "set";
	return own;
}

static enum truth truth_of_equality(const struct makefile *make, const char *operands)
{
	auto_free char *inside = xstrdup(operands + strspn(operands, " \t("));
	char *comma = strrchr(inside, ',');
	char *close = strrchr(inside, ')');
	if (!comma || !close || close < comma)
		return IS_UNKNOWN;
	*comma = *close = '\0';
	char *sides[] = { str_trim(inside), str_trim(comma + 1) };
	int variable = *sides[1] == '$' && *sides[0] != '$';
	const char *literal = sides[!variable];
	auto_free char *name = reference(sides[variable]);
	if (strchr(literal, '$'))
		return IS_UNKNOWN;
	if (truth_of_name(str_or(literal, "-")) != IS_UNKNOWN || str_eq(literal, "Windows_NT"))
		return str_eq(literal, "Windows_NT") ? IS_FALSE : truth_of_name(literal);
	const char *value = name ? value_of(make, name) : NULL;
	if (!value || strchr(value, '$'))
		return IS_UNKNOWN;
	bool both_true = truth_of_value(value) == IS_TRUE && truth_of_value(literal) == IS_TRUE;
	return str_eq(value, literal) || (both_true && truth_of_name(name) == IS_TRUE) ? IS_TRUE
	                                                                               : IS_FALSE;
}

static enum truth truth_of_directive(const struct makefile *make, char *text)
{
	char *rest = str_trim(text + strcspn(text, " \t("));
	bool negated = str_after(text, "ifn");
	if (is_version_test(rest))
		return IS_VERSION_TEST;
	enum truth truth = IS_UNKNOWN;
	if (str_after(text, "ifeq") || str_after(text, "ifneq"))
		truth = truth_of_equality(make, rest);
	else if (!str_eq(value_of(make, rest), "$"))
		truth = str_empty(value_of(make, rest)) ? IS_FALSE : IS_TRUE;
	return negated ? truth_not(truth) : truth;
}

/* "if" alone is Automake's. */
static bool is_if(const char *text)
{
	auto_free char *word = xstrndup(text, strcspn(text, " \t("));
	return str_has_word("ifeq ifneq ifdef ifndef if", word);
}

static bool follow_directive(struct makefile *make, char *line)
{
	bool recipe = *line == '\t';
	char *text = str_trim(line);
	char *rest = str_after(text, "else") ? str_trim(text + strlen("else")) : NULL;
	if (str_after(text, "if ") && (recipe || strchr(text, ';')))
		return false;
	if (is_if(text))
		conditions_if(&make->conditions, truth_of_directive(make, text));
	else if (rest && (!*rest || is_if(rest)))
		conditions_else_if(&make->conditions,
		                   *rest ? truth_of_directive(make, rest) : IS_TRUE);
	else if (str_eq(text, "endif") || str_after(text, "endif "))
		conditions_end(&make->conditions);
	else
		return false;
	return true;
}

static void take_assignment(struct makefile *make, struct statement *statement)
{
	const char *text = statement->text;
	text = str_or(str_after(text, "export "), str_or(str_after(text, "override "), text));
	size_t length = strcspn(text, " \t:+?!=");
	const char *sign = text + length + strspn(text + length, " \t");
	const char *equals = sign + strspn(sign, ":+?!");
	if (!length || *equals != '=')
		return;
	statement->assigns = xstrndup(text, length);
	const char *value = equals + 1 + strspn(equals + 1, " \t");
	const char *given = env_get(&make->file->reading->given, statement->assigns);
	if (given && *sign != '+')
		str_replace(&statement->text, xasprintf("%s = %s", statement->assigns, given));
	else if (statement->certainty != NEVER && make->variables.count < MOST_VARIABLES &&
	         !(*sign == '?' && env_get(&make->variables, statement->assigns))) {
		bool known = statement->certainty == CERTAIN && !strchr("+!", *sign) &&
		             strlen(value) < LONGEST_VALUE;
		env_set(&make->variables, statement->assigns, known ? value : "$");
	}
}

/* A list of flags counts only as far as its uses do; one that is used nowhere here may be used
 * elsewhere. */
static enum certainty certainty_of_uses(const struct makefile *make,
                                        const struct statement *assignment, int depth)
{
	auto_free char *round = xasprintf("$(%s)", assignment->assigns);
	auto_free char *curly = xasprintf("${%s}", assignment->assigns);
	enum certainty best = NEVER;
	int uses = 0;
	array_each (use, make) {
		if (str_eq(use->assigns, assignment->assigns) ||
		    (!strstr(use->text, round) && !strstr(use->text, curly)))
			continue;
		enum certainty its = use->assigns && depth && uses < 4
		                             ? certainty_of_uses(make, use, depth - 1)
		                             : use->certainty;
		best = its > best ? its : best;
		uses++;
	}
	return uses && best < assignment->certainty ? best : assignment->certainty;
}

/* As in "SMS ?= 50 60", which the file expands into nvcc's flags. */
static bool lists_targets(const struct file *file, const struct statement *statement)
{
	auto_free char *name = statement->assigns ? str_lower(xstrdup(statement->assigns)) : NULL;
	const char *value = name ? strchr(statement->text, '=') + 1 : NULL;
	return name && str_only(value, "0123456789.af \t") &&
	       str_matches("sm sms *_sm *_sms sm_* *arch* *compute* *_cc cc_* ccap", name) &&
	       (strstr(file->text, "sm_$") || strstr(file->text, "compute_$"));
}

static void note_statements(const struct makefile *make)
{
	enum {
		MOST_TRACED = 100
	};
	struct file *file = make->file;
	int traced = 0;
	array_each (statement, make) {
		bool lists = lists_targets(file, statement);
		bool has_flags =
		        strstr(statement->text, "compute_") || strstr(statement->text, "sm_");
		file->line = statement->line;
		file->certainty = statement->certainty;
		if (statement->assigns && (lists || has_flags) && traced++ < MOST_TRACED)
			file->certainty = certainty_of_uses(make, statement, 1);
		if (lists)
			note_target_list(file, strchr(statement->text, '=') + 1);
		note_build_line(file, statement->text);
	}
}

void read_make(struct file *file)
{
	CLEANUP(makefile_release) struct makefile make = { .file = file };
	auto_lines lines = { 0 };
	int rules = 0;
	bool in_later_rule = false;
	if (strstr(file->text, "CMAKE generated file") ||
	    strstr(file->text, "generated by automake"))
		return;
	for (char *line; (line = lines_next(&lines, file, true));) {
		bool recipe = *line == '\t';
		if (follow_directive(&make, strip_comment(line)) || !*str_trim(line))
			continue;
		struct statement *statement = array_push(&make);
		*statement = (struct statement){ xstrdup(str_trim(line)), NULL, file->line,
			                         conditions_now(&make.conditions) };
		if (!recipe || !rules)
			take_assignment(&make, statement);
		if (!recipe && !statement->assigns && strchr(line, ':') && *line != '.')
			in_later_rule = rules++ > 0 && !strchr(line, '%');
		/* Only the first rule, and a pattern's, is sure to be made. */
		if (statement->certainty == CERTAIN && recipe && !statement->assigns &&
		    in_later_rule)
			statement->certainty = MAYBE;
		if (statement->certainty > GUARDED && strstr(line, "$(if ") &&
		    is_version_test(line))
			statement->certainty = GUARDED;
	}
	note_statements(&make);
}
