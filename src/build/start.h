/* start.h - starting the user's command in a session's active environment. */
#pragma once

#include "provide/session.h"

/* Adds the words that start the command. */
void start_words(const struct session *session, char *const *command, struct strlist *argv);
/* Replaces this process by the command. Returns on failure only. */
bool start_in_place(const struct session *session, char *const *command, struct error *err);
/* Sets the error for a program that could not be started, by errno, and returns false. */
bool start_failed(const struct session *session, const char *program, struct error *err);
