/* A stream as lines of UTF-8, whatever its line ends, byte-order mark or UTF-16 encoding. */
#pragma once

#include "common/base/line.h"
#include "common/base/text.h"

#include <iconv.h>
#include <stdio.h>

#define LINE_LIMIT (1 << 20)

/* Set `stream`, and zero the rest. */
struct lines {
    FILE *stream;
    uint64_t number; /* of the line last returned, or that failed */
    const char *error;
    bool is_compressed; /* which is an error too */

    bool is_utf16;
    iconv_t decoder;
    size_t undecoded;
    struct text buffer;
    struct line_cursor cursor;
    bool at_end;
};

/* The next line, without its end, valid until the next call. NULL at the end or on an error. */
char *lines_next(struct lines *lines);
void lines_close(struct lines *lines);
