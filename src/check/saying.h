/* saying.h - a verdict as messages for the user. */
#pragma once

#include "check/verdict.h"

/* Says in one line what a verdict is, or at length why it failed. */
void verdict_say(const struct verdict *verdict, const char *toolkit);
/* The same, but that there is no GPU to run on is said only once. `last` is from verdict_last(). */
void verdict_say_news(const struct verdict *verdict, const char *toolkit, const char *last);
/* The failed stage, its cause, the tool's own error and the fix; or the warnings. */
void verdict_say_findings(const struct verdict *verdict, const char *toolkit);
