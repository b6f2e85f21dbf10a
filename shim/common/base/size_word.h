/* Sizes as people type them: 191439360, 0x200000, 5M, "1.5 GiB". */
#pragma once

#include "common/base/numbers.h"

/* Returns what is wrong with the word, or NULL. K, M, G and T, with or without "iB", are powers of
 * 1024; with a plain "B" they are powers of 1000, as in coreutils. A fraction rounds up. */
const char *size_word_parse(const char *word, uint64_t *size);
