/* Other people's bytes (command lines, paths, names) made safe to show. */
#pragma once

#include "common/base/text.h"

#define UTF8_INVALID 0x110000

/* Consumes one character, or one byte of a malformed sequence, for which it gives UTF8_INVALID. */
uint32_t utf8_next(const char **cursor);
void utf8_put(struct text *text, uint32_t code);

/* Appends `string` with whatever a terminal would act on, newlines included, written as \xNN. */
void escape_visible(struct text *text, const char *string);

/* Appends `string` as a JSON string, quotes included. Malformed UTF-8 becomes U+FFFD. */
void escape_json(struct text *text, const char *string);

#define IS_SURROGATE(code) ((code) >= 0xd800 && (code) <= 0xdfff)
