/* installing.h - carrying out and reporting installs, for every command that makes one. */
#pragma once

#include "commands/install_args.h"
#include "select/toolkit.h"

/* Heeds whichever of --dry-run, --no-check, --runfile and --json the command has. `last` gets the
 * toolkit of the last request, and may be NULL. */
enum status install_all(const struct invocation *call, const struct install_args *args,
                        struct toolkit *last, struct error *err);

/* Lets a project that builds against a framework use the wheels of its Python environment. */
void lend_wheels(const struct settings *settings, const struct project *project,
                 const struct toolkit *toolkit);
