/* A set of names, of which only the first few are shown. */
#pragma once

#include "base/map.h"

#define MOST_NAMES 32

/* Starts zeroed. */
struct names {
    const char *items[MOST_NAMES]; /* the first `count`, out of `total` */
    size_t count;
    uint64_t total;
    struct map all;
};

/* Copies the name. Does nothing for "", or for a name that is there already. */
void names_add(struct names *names, const char *name);
void names_clear(struct names *names);
