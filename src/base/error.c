#include "base/error.h"

#include <errno.h>

void error_put(struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	error_release(err);
	err->message = message;
	err->cause = xstrdup(message);
}

void error_put_errno(struct error *err, const char *format, ...)
{
	int code = errno;
	va_list args;
	va_start(args, format);
	auto_free char *what = xvasprintf(format, args);
	va_end(args);
	error_put(err, "%s", strerror(code));
	error_put_context(err, "%s", what);
	err->code = code;
	if (code == ENOSPC || code == EDQUOT)
		error_put_hint(err, "free some space ('cudaenv gc' may help), then try again");
	else if (code == EACCES || code == EROFS || code == EPERM)
		error_put_hint(
		        err, "check the permissions; CUDAENV_ROOT chooses where toolkits are kept");
}

void error_put_context(struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *context = xvasprintf(format, args);
	va_end(args);
	str_replace(&err->message, xasprintf("%s: %s", context, str_or(err->message, "failed")));
}

void error_put_hint(struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	str_replace(&err->hint, xvasprintf(format, args));
	err->hint_is_verbatim = false;
	va_end(args);
}

void error_move(struct error *to, struct error *from)
{
	error_release(to);
	*to = *from;
	*from = (struct error){ 0 };
}

void error_copy(struct error *to, const struct error *from)
{
	error_release(to);
	*to = *from;
	to->message = xstrdup(from->message);
	to->cause = xstrdup(from->cause);
	to->hint = xstrdup(from->hint);
	to->details = (struct strlist){ 0 };
	strlist_each (line, &from->details)
		strlist_add(&to->details, line);
}

char *error_text(const struct error *err)
{
	auto_free char *message = str_printable(err->message);
	auto_free char *hint = err->hint ? str_printable(err->hint) : NULL;
	return hint ? xasprintf("cudaenv: error: %s\ncudaenv: hint: %s", message, hint)
	            : xasprintf("cudaenv: error: %s", message);
}

void error_release(struct error *err)
{
	free(err->message);
	free(err->cause);
	strlist_release(&err->details);
	free(err->hint);
	*err = (struct error){ 0 };
}
