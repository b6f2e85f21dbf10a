/* Finds what a mistyped word may have meant. */
#pragma once

#include <stddef.h>

/* Set `word`, zero the rest, and offer each choice. */
struct nearest {
    const char *word;
    const char *choice; /* NULL while none is near */
    size_t edits;
};

void nearest_offer(struct nearest *nearest, const char *choice);
