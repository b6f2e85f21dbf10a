/* Replaces a test's parameters by their hash. */
#include "common/contract/test_name.h"

#include <ctype.h>

enum {
    LONGEST_WORD = 16,
    LONGEST_PARAMETERS = 32, /* less than a UUID, whose words are short */
    HASH_DIGITS = 8
};

/* pytest joins parameters with dashes. */
static bool are_plain(const char *parameters, size_t length)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
    size_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word = parameters[i] == '-' ? 0 : word + 1;
        if (!strchr(letters, parameters[i]) || word > LONGEST_WORD)
            return false;
    }
    return length <= LONGEST_PARAMETERS;
}

static unsigned hex_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10);
}

/* FNV-1a. Baselines keep the result, so this must never change. They also write some bytes as \xNN,
 * which therefore counts as that byte. */
static uint32_t hash_of(const char *at, const char *end)
{
    uint32_t hash = UINT32_C(2166136261);
    while (at < end) {
        const bool is_escape = end - at >= 4 && at[0] == '\\' && at[1] == 'x' &&
                               isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3]);
        hash ^= is_escape ? hex_value(at[2]) * 16 + hex_value(at[3]) : (unsigned char)*at;
        hash *= UINT32_C(16777619);
        at += is_escape ? 4 : 1;
    }
    return hash;
}

void test_name_put(struct text *text, const char *name, size_t length)
{
    const char *end = name + length;
    const char *function = memmem(name, length, "::", 2);
    const char *bracket = function ? memchr(function, '[', (size_t)(end - function)) : NULL;
    const char *first = bracket ? bracket + 1 : end;
    const char *last = bracket && end[-1] == ']' ? end - 1 : end; /* a long name may be cut */
    if (are_plain(first, (size_t)(last - first))) {
        text_put(text, name, length);
        return;
    }
    const uint32_t hash = hash_of(first, last);
    text_put(text, name, (size_t)(first - name));
    text_puts(text, "hash-");
    for (unsigned digit = HASH_DIGITS; digit--;)
        text_putc(text, "0123456789abcdef"[(hash >> (4 * digit)) & 15]);
    text_putc(text, ']');
}
