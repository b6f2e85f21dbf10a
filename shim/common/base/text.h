/* Building text: plain, escaped, and as JSON. */
#pragma once

#include "common/base/basics.h"

#include <stdarg.h>

struct text {
    char *data; /* always NUL-terminated */
    size_t length, capacity;
    bool truncated;
    void (*grow)(struct text *text, size_t capacity);
};

struct text text_over(char *buffer, size_t capacity);
/* Grows the text if it can, or else puts what fits. */
COLD void text_put_slowly(struct text *text, const char *bytes, size_t length);

static inline void text_cut(struct text *text, size_t length)
{
    text->length = length;
    text->data[length] = '\0';
}

/* Inline, because a log record is made of some sixty of these. */
static inline void text_put(struct text *text, const char *bytes, size_t length)
{
    if (length >= text->capacity - text->length) {
        text_put_slowly(text, bytes, length);
        return;
    }
    memcpy(text->data + text->length, bytes, length);
    text_cut(text, text->length + length);
}

static inline void text_puts(struct text *text, const char *string)
{
    text_put(text, string, strlen(string));
}

static inline void text_putc(struct text *text, char character)
{
    text_put(text, &character, 1);
}

void text_decimal(struct text *text, uint64_t value);
void text_hex(struct text *text, uint64_t value);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

uint64_t hash_string(uint64_t hash, const char *string);

/* The part of a path after its last slash. */
const char *path_base(const char *path);

/* A short text as a value. The macros give its characters, which last until the statement ends. */
struct label {
    char chars[96];
};
struct label label_of(const char *format, ...) PRINTF_LIKE(1);
struct label label_of_size(uint64_t size);
struct label label_of_exact_size(uint64_t size);
#define LABEL(...) (label_of(__VA_ARGS__).chars)
#define SHORT_SIZE(size) (label_of_size(size).chars)       /* "182.625 MiB" */
#define EXACT_SIZE(size) (label_of_exact_size(size).chars) /* "191496192 bytes (182.625 MiB)" */

/* escape.c */

#define UTF8_INVALID 0x110000

/* Consumes one character, or one byte of a malformed sequence, for which it gives UTF8_INVALID. */
uint32_t utf8_next(const char **cursor);
void utf8_put(struct text *text, uint32_t code);

/* Appends `string` with whatever a terminal would act on, newlines included, written as \xNN. */
void escape_visible(struct text *text, const char *string);

/* Appends `string` as a JSON string, quotes included. Malformed UTF-8 becomes U+FFFD. */
void escape_json(struct text *text, const char *string);

#define IS_SURROGATE(code) ((code) >= 0xd800 && (code) <= 0xdfff)

/* json_out.c. A `key` is a trusted literal, or NULL for an element of an array. */

void json_open(struct text *text, const char *key, char bracket);
#define json_close(text, bracket) text_putc(text, bracket)
void json_number(struct text *text, const char *key, uint64_t value);
void json_optional_number(struct text *text, const char *key, uint64_t value); /* left out if 0 */
void json_hex(struct text *text, const char *key, uint64_t value);
void json_bool(struct text *text, const char *key, bool value);
void json_string(struct text *text, const char *key, const char *value);
void json_optional_string(struct text *text, const char *key, const char *value); /* nor if "" */

/* An array whose elements `element` puts, for each index `i` from 0 while `goes_on` holds. */
#define JSON_ARRAY(text, key, goes_on, element)                                                    \
    do {                                                                                           \
        json_open(text, key, '[');                                                                 \
        for (size_t i = 0; (goes_on); i++)                                                         \
            element; /* NOLINT(bugprone-macro-parentheses) */                                      \
        json_close(text, ']');                                                                     \
    } while (0)

/* The same, where `members` puts the members of an object. */
#define JSON_OBJECTS(text, key, goes_on, members)                                                  \
    JSON_ARRAY(text, key, goes_on, (json_open(text, NULL, '{'), members, json_close(text, '}')))

/* A string known to need no escaping. */
void json_word(struct text *text, const char *key, const char *value);
