/* hosts.h - ROOT/hosts/HOST/TOOLKIT, where each host that shares a root keeps what it learnt about
 * a toolkit. All of it can be made again. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* This host's directory for a toolkit. The caller frees the name. */
char *host_dir(const char *root, const char *toolkit);
/* Creates it. One that the superuser left, and that we cannot write to, is set aside. */
bool host_dir_create(const char *root, const char *toolkit, struct error *err);

/* Where test programs lie that any host may run; its name is no host's. */
char *any_host_dir(const char *root, const char *toolkit);

/* Adds the directories of all hosts for the toolkits that match a pattern. One that holds anything
 * that cudaenv does not put there is left out. */
void host_dirs_list(const char *root, const char *pattern, struct strlist *dirs);
/* Whether it is another host's, which has not used it for a month. */
bool host_dir_is_abandoned(const char *dir);
/* Removes it, and the host's own directory with the last one. Only warns if that is not allowed. */
bool host_dir_remove(const char *dir, struct error *err);
