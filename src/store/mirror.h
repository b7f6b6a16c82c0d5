/* mirror.h - NVIDIA's download tree, wherever the settings say it is: on a server or in a
 * directory. A location is a path below it, or a whole address or absolute path. */
#pragma once

#include "select/settings.h"

/* For messages: without credentials. */
char *mirror_name(const struct settings *settings);

/* Exactly one of these is not NULL. */
char *mirror_file(const struct settings *settings, const char *location);
char *mirror_url(const struct settings *settings, const char *location);

/* A manifest or another small text. The error's kind is as for net_transfer(). */
char *mirror_read(const struct settings *settings, const char *location, struct error *err);

/* Whether the mirror says that it has no such file. A mirror that cannot be asked does not. */
bool mirror_lacks(const struct settings *settings, const char *location);

/* Adds the names in a directory. From a server they are all the words of its index page that could
 * be names, since no two servers mark them up alike: the caller picks by pattern. */
bool mirror_list(const struct settings *settings, const char *dir, struct strlist *names,
                 struct error *err);

/* Whether a location that starts with "../" stays on the mirror's host. It never stays in a
 * directory. */
bool mirror_holds(const struct settings *settings, const char *location);
