/* How the tool writes its results, how it complains, and how it ends. */
#pragma once

#include "base/memory.h"

/* The statuses of `zealign report`; every subcommand uses STATUS_TROUBLE. */
enum status {
    STATUS_CLEAN = 0,
    STATUS_FINDINGS = 1,
    STATUS_TROUBLE = 2,
    STATUS_NO_CALLS = 3
};

/* One line on stderr, after "zealign: ". `give_up` then exits with STATUS_TROUBLE. */
void complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

/* Writes and frees `text`, to stdout if `path` is NULL; gives up if not all of it arrives. */
void write_output(struct text *text, const char *path);
