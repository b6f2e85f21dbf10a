/* The processes that a command has started and left running. Their calls are yet to come, so no
 * verdict covers them. */
#pragma once

#include "analysis/report.h"

#include <sys/types.h>

/* Call before the command starts: its orphans then become children of this process. */
void survivors_adopt(void);

/* Gives them two seconds to end, and names those that remain as gaps in the report. */
void survivors_note(struct report *report);

/* The program and script of any running process, without its arguments; to be freed. */
char *survivors_name_of(pid_t process);
