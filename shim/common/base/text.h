/* Text built in the caller's buffer: no stream, and no allocation unless `grow` is set. */
#pragma once

#include "common/base/macros.h"
#include "common/base/numbers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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
void text_pad(struct text *text, const char *string, size_t width); /* with spaces behind it */

/* These take 2 KiB of stack, which the wording of a finding cannot spare. */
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
