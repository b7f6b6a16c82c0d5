/* The table of commands, in the order that help lists them. It is compiled twice: the program in
 * bin leaves out what needs libcurl, libarchive, OpenSSL or the readers of TOML and YAML, since
 * merely loading those costs more than an everyday command does. */
#include "commands/command.h"

#define COMMANDS(LIGHT, HEAVY)                                                                     \
	HEAVY(run)                                                                                 \
	HEAVY(add)                                                                                 \
	HEAVY(remove)                                                                              \
	HEAVY(install)                                                                             \
	HEAVY(uninstall)                                                                           \
	HEAVY(adopt)                                                                               \
	LIGHT(versions)                                                                            \
	LIGHT(current)                                                                             \
	HEAVY(shell)                                                                               \
	HEAVY(local)                                                                               \
	HEAVY(global)                                                                              \
	LIGHT(exec)                                                                                \
	LIGHT(env)                                                                                 \
	LIGHT(init)                                                                                \
	LIGHT(which)                                                                               \
	LIGHT(prefix)                                                                              \
	LIGHT(check)                                                                               \
	HEAVY(doctor)                                                                              \
	HEAVY(recommend)                                                                           \
	LIGHT(compare)                                                                             \
	HEAVY(lock)                                                                                \
	HEAVY(mirror)                                                                              \
	HEAVY(verify)                                                                              \
	HEAVY(gc)                                                                                  \
	LIGHT(modulefiles)                                                                         \
	HEAVY(dockerfile)                                                                          \
	HEAVY(help)                                                                                \
	HEAVY(mend_root)                                                                           \
	LIGHT(hook)                                                                                \
	HEAVY(complete)

#define DECLARE(name) extern const struct command name##_command;
#define ROW(name) &name##_command,
#define OMIT(name)

COMMANDS(DECLARE, DECLARE)

#ifdef ALL_COMMANDS
const struct command *const commands[] = { COMMANDS(ROW, ROW) NULL };
const bool has_all_commands = true;
#else
const struct command *const commands[] = { COMMANDS(ROW, OMIT) NULL };
const bool has_all_commands = false;
#endif
