/* Cuts a text into lines, which may end in LF, CR LF or CR, and start with a byte-order mark. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct line_cursor {
    size_t next;       /* the offset of the first byte that has not been taken */
    bool after_return; /* the line before ended in CR, whose LF may be yet to come */
};

/* Ends the next line of `text` with a NUL, and returns it. NULL if no whole line is left. Unless
 * the text `is_complete`, its last line counts only once it has an end. */
char *line_take(char *text, struct line_cursor *cursor, bool is_complete);
