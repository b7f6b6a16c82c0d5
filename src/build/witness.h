/* witness.h - tells a signal for cudaenv alone from a signal for its whole process group.
 *
 * The command shares cudaenv's process group, so a signal for the group has reached it already, and
 * must not be passed on. Linux does not say how a signal was addressed. The witness is a helper in
 * the same group, whose pid nobody knows: if it has the signal too, the group was meant. Linux
 * signals the newest member of a group first, so the witness never has it later than cudaenv. */
#pragma once

#include "build/helper.h"

/* False with errno. */
bool witness_start(struct helper *witness);
void witness_end(struct helper *witness);

/* Whether the witness has had this signal since it was last asked. */
bool witness_had(const struct helper *witness, int signal);

/* For use just before cudaenv stops itself because the command has stopped. If somebody then
 * continues or kills the command alone, the witness continues cudaenv. The next question to the
 * witness ends the watch. */
void witness_watch(const struct helper *witness, pid_t command);
