#include "common/base/size_word.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

__extension__ typedef unsigned __int128 wide;

static const char too_large[] = "it does not fit in 64 bits";
static const char malformed[] = "write it like 191439360, 0x200000, 5M or '1.5 GiB'";

/* 0 for a unit that is not known. */
static uint64_t unit_of(const char *word)
{
    static const char prefixes[] = "kmgtp";
    word += strspn(word, " ");
    if (!*word || strcasecmp(word, "b") == 0 || strcasecmp(word, "bytes") == 0)
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*word));
    const bool is_decimal = strcasecmp(word + 1, "b") == 0;
    if (!prefix || (word[1] && !is_decimal && strcasecmp(word + 1, "ib") != 0))
        return 0;
    uint64_t unit = 1;
    for (const char *step = prefixes; step <= prefix; step++)
        unit *= is_decimal ? 1000 : 1024;
    return unit;
}

const char *size_word_parse(const char *word, uint64_t *size)
{
    word += strspn(word, " ");
    if (!isdigit((unsigned char)*word))
        return malformed;
    const bool is_hex = strncasecmp(word, "0x", 2) == 0;
    char *rest;
    errno = 0;
    const wide whole = strtoull(word, &rest, is_hex ? 16 : 10);
    if (errno == ERANGE)
        return too_large;

    wide fraction = 0;
    wide scale = 1;
    if (*rest == '.' && !is_hex) {
        for (rest++; isdigit((unsigned char)*rest) && scale < UINT64_MAX / 10; rest++) {
            fraction = fraction * 10 + (unsigned)(*rest - '0');
            scale *= 10;
        }
    }
    const uint64_t unit = unit_of(rest);
    if (unit == 0 || (unit == 1 && fraction))
        return malformed;
    const wide total = whole * unit + (fraction * unit + scale - 1) / scale;
    *size = (uint64_t)total;
    return total > UINT64_MAX ? too_large : NULL;
}
