/* Other people's bytes (command lines, paths, names) made safe to show. */
#pragma once

#include "common/base/text.h"

enum {
    UTF8_INVALID = 0x110000
};

/* Consumes one character, or one byte of a malformed sequence, for which it gives UTF8_INVALID. */
uint32_t utf8_next(const char **cursor);
void utf8_put(struct text *text, uint32_t code);

/* Appends `string` with whatever a terminal would act on, newlines included, written as \xNN. */
void escape_visible(struct text *text, const char *string);

/* Appends `string` as a JSON string, quotes included. Malformed UTF-8 becomes U+FFFD. */
void escape_json(struct text *text, const char *string);

static inline bool utf16_is_half(uint32_t unit)
{
    return unit >= 0xd800 && unit <= 0xdfff;
}

/* The character that a surrogate pair stands for, or UTF8_INVALID if these are not one. */
static inline uint32_t utf16_join(uint32_t high, uint32_t low)
{
    if (!utf16_is_half(high) || !utf16_is_half(low) || high >= 0xdc00 || low < 0xdc00)
        return UTF8_INVALID;
    return 0x10000 + ((high - 0xd800) << 10 | (low - 0xdc00));
}
