/* Makefiles, with their conditions followed as far as plain variables decide them. */
#include "project/reader.h"

#include "base/environ.h"
#include "project/words.h"

enum {
	MOST_VARIABLES = 2000,
	LONGEST_VALUE = 200,
};

struct makefile {
	struct file *file;
	struct strlist variables; /* the value "$" is unknown */
	bool builds_target_flags; /* from numbers, as in "-arch=sm_$(SM)" */
};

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
	if (truth_of_name(literal) != IS_UNKNOWN)
		return truth_of_name(literal);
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
		conditions_if(&make->file->conditions, truth_of_directive(make, text));
	else if (rest && (!*rest || is_if(rest)))
		conditions_else_if(&make->file->conditions,
		                   *rest ? truth_of_directive(make, rest) : IS_TRUE);
	else if (str_eq(text, "endif") || str_after(text, "endif "))
		conditions_end(&make->file->conditions);
	else
		return false;
	return true;
}

/* False if the line assigns to a variable whose value the command gives instead. */
static bool follow_assignment(struct makefile *make, const char *line)
{
	const struct file *file = make->file;
	const char *text =
	        str_or(str_after(line, "export "), str_or(str_after(line, "override "), line));
	size_t length = strcspn(text, " \t:+?!=");
	const char *sign = text + length + strspn(text + length, " \t");
	const char *equals = sign + strspn(sign, ":+?!");
	if (!length || *equals != '=')
		return true;
	auto_free char *name = xstrndup(text, length);
	const char *given = *sign == '+' ? NULL : env_get(&file->reading->given, name);
	const char *value = given ? given : equals + 1 + strspn(equals + 1, " \t");
	/* As in "SMS ?= 50 60", which the file expands into nvcc's flags. */
	if (make->builds_target_flags && str_only(value, "0123456789.af \t") &&
	    words_have(WORDS_TARGET_VARIABLE, name))
		note_target_list(file, value);
	bool is_known =
	        file->certainty == CERTAIN && !strchr("+!", *sign) && strlen(value) < LONGEST_VALUE;
	if (file->certainty != NEVER && make->variables.count < MOST_VARIABLES &&
	    !(*sign == '?' && env_get(&make->variables, name)))
		env_set(&make->variables, name, is_known ? value : "$");
	return !given;
}

void read_make(struct file *file)
{
	struct makefile make = { file, .builds_target_flags = strstr(file->text, "sm_$") ||
		                                              strstr(file->text, "compute_$") };
	auto_lines lines = { 0 };
	if (strstr(file->text, "CMAKE generated file") ||
	    strstr(file->text, "generated by automake"))
		return;
	for (char *line; (line = lines_next(&lines, file, true));) {
		if (follow_directive(&make, strip_comment(line)))
			continue;
		line = str_trim(line);
		file->certainty = conditions_now(&file->conditions);
		if (file->certainty > GUARDED && strstr(line, "$(if ") && is_version_test(line))
			file->certainty = GUARDED;
		if (follow_assignment(&make, line) && !str_after(line + (*line == '@'), "echo "))
			note_build_line(file, line);
	}
	strlist_release(&make.variables);
}
