/* A GNU build id, by which the tool knows that a binary is the one that ran. */
#pragma once

#include <stddef.h>

struct build_id {
    char hex[41]; /* the first 20 bytes; empty when there is none */
};

/* Looks through one PT_NOTE segment; leaves `id` alone if it is not there. */
void build_id_find(const unsigned char *notes, size_t size, size_t alignment, struct build_id *id);
