/* Text built in the caller's buffer: no stream, and no allocation unless `grow` is set. */
#pragma once

#include "common/base/basics.h"

#include <stdarg.h>
#include <string.h>

struct text {
    char *data; /* always NUL-terminated */
    size_t length;
    size_t capacity;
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

struct size_label {
    char chars[64];
};

struct size_label size_label_short(uint64_t size);
struct size_label size_label_exact(uint64_t size);

/* "182.625 MiB" and "191496192 bytes (182.625 MiB)"; valid until the statement ends. */
#define SHORT_SIZE(size) (size_label_short(size).chars)
#define EXACT_SIZE(size) (size_label_exact(size).chars)
