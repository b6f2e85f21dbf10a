/* How the tool writes its results, and how it complains. */
#pragma once

#include "base/memory.h"

/* One line on stderr, after "zealign: ". `give_up` then exits with STATUS_TROUBLE. */
void complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

/* Writes and frees `text`, to stdout if `path` is NULL; gives up if not all of it arrives. */
void write_output(struct text *text, const char *path);
