/* A stream as lines of UTF-8, whatever its line ends, byte-order mark or UTF-16 encoding. */
#pragma once

#include "util/text.h"

#include <stdio.h>

enum {
    LINE_LIMIT = 1 << 20
};

enum encoding {
    ENCODING_UNKNOWN,
    ENCODING_UTF8,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG
};

/* Set `stream`, and zero the rest. */
struct lines {
    FILE *stream;
    uint64_t number; /* of the line last returned, or that failed */
    const char *error;

    enum encoding encoding;
    struct text buffer;
    size_t next;
    uint32_t high_half;
    bool after_return;
    bool at_end;
};

/* The next line, without its end, valid until the next call. NULL at the end or on an error. */
char *lines_next(struct lines *lines);
void lines_close(struct lines *lines);
