/* The table of commands, in the order that help lists them. It is compiled twice: the program in
 * bin leaves out what needs libcurl, libarchive, OpenSSL or the readers of TOML and YAML, since
 * merely loading those costs more than an everyday command does. */
#include "commands/command.h"

#define COMMANDS(LIGHT, HEAVY)                                                                     \
	HEAVY(run)                                                                                 \
	HEAVY(install)                                                                             \
	HEAVY(add)                                                                                 \
	HEAVY(remove)                                                                              \
	HEAVY(upgrade)                                                                             \
	LIGHT(versions)                                                                            \
	HEAVY(doctor)                                                                              \
	HEAVY(shell)                                                                               \
	HEAVY(local)                                                                               \
	HEAVY(global)                                                                              \
	LIGHT(exec)                                                                                \
	LIGHT(env)                                                                                 \
	LIGHT(init)                                                                                \
	LIGHT(check)                                                                               \
	LIGHT(current)                                                                             \
	LIGHT(which)                                                                               \
	LIGHT(prefix)                                                                              \
	HEAVY(recommend)                                                                           \
	LIGHT(compare)                                                                             \
	HEAVY(lock)                                                                                \
	HEAVY(mirror)                                                                              \
	LIGHT(modulefiles)                                                                         \
	HEAVY(dockerfile)                                                                          \
	HEAVY(uninstall)                                                                           \
	HEAVY(adopt)                                                                               \
	HEAVY(verify)                                                                              \
	HEAVY(gc)                                                                                  \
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
