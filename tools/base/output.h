/* How the tool writes its results, and how it complains. */
#pragma once

#include "base/status.h"
#include "common/base/escape.h"
#include "common/base/text.h"

#include <stdlib.h>

/* One line on stderr, after "zealign: ". `give_up` then exits with STATUS_TROUBLE. */
void complain(const char *format, ...) PRINTF_LIKE(1);
#define give_up(...) (complain(__VA_ARGS__), exit(STATUS_TROUBLE))

/* As text_printf, with escape_visible for all but a newline that ends `format`. */
void put_visible(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Writes and frees `text`, to stdout if `path` is NULL; gives up if not all of it arrives. A
 * regular file is replaced in one step, so a failure leaves the old one. */
void write_output(struct text *text, const char *path);
