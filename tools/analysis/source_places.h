/* Asks an addr2line program for the functions and lines at some addresses of one binary. */
#pragma once

#include "common/base/numbers.h"

enum {
    ADDR2LINE_MOST = 2000 /* addresses in one question */
};

enum addr2line_kind {
    /* A baseline holds its names, so a finding's functions must be named by it. */
    ADDR2LINE_OF_GNU,
    /* Ten times as fast on a large binary, but slower to start. Its names are made to read as GNU's
     * do, which succeeds for nearly all. */
    ADDR2LINE_OF_LLVM
};

/* One for each level of inlining, innermost first. */
struct source_place {
    size_t address; /* its index in the question */
    char *function; /* "??" if unknown */
    char *file;     /* with `line`, which is 0 if unknown */
    uint64_t line;
};

struct source_places {
    struct source_place *items;
    size_t count;
    bool is_whole, lacks_program;
};

struct source_places addr2line_ask(enum addr2line_kind kind, const char *binary,
                                   const uint64_t *addresses, size_t count);
void source_places_clear(struct source_places *places);
