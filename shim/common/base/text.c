/* Appends to a text, and makes labels. */
#include "common/base/text.h"

#include <stdio.h>

struct text text_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .capacity = capacity};
}

/* How many of `wanted` more bytes fit. */
static size_t make_room(struct text *text, size_t wanted)
{
    if (wanted >= text->capacity - text->length && text->grow)
        text->grow(text, 2 * (text->length + wanted + 1));
    const size_t room = text->capacity - text->length - 1;
    text->truncated |= wanted > room;
    return min_u64(wanted, room);
}

void text_put_slowly(struct text *text, const char *bytes, size_t length)
{
    length = make_room(text, length);
    memcpy(text->data + text->length, bytes, length);
    text_cut(text, text->length + length);
}

static inline void put_number(struct text *text, uint64_t value, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    text_put(text, digits + first, sizeof digits - first);
}

void text_decimal(struct text *text, uint64_t value)
{
    put_number(text, value, 10);
}

void text_hex(struct text *text, uint64_t value)
{
    text_puts(text, "0x");
    put_number(text, value, 16);
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t room = text->capacity - text->length;
    const int wanted = vsnprintf(text->data + text->length, room, format, arguments);
    const size_t length = make_room(text, wanted > 0 ? (size_t)wanted : 0);
    if (length >= room)
        (void)vsnprintf(text->data + text->length, length + 1, format, again);
    text_cut(text, text->length + length);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    do
        hash = hash_number(hash, (unsigned char)*string);
    while (*string++);
    return hash;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct label label_of(const char *format, ...)
{
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label.chars, sizeof label.chars, format, arguments);
    va_end(arguments);
    return label;
}

/* Integer arithmetic only: %f would follow the host's locale. */
struct label label_of_size(uint64_t size)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    unsigned unit = 0;
    while (unit + 1 < COUNT_OF(units) && size >> (10 * (unit + 1)))
        unit++;
    const uint64_t one = UINT64_C(1) << (10 * unit);
    char fraction[5] = {size % one ? '.' : '\0'};
    for (uint64_t rest = size % one, place = 1; rest && place <= 3; rest = rest * 10 % one)
        fraction[place++] = (char)('0' + rest * 10 / one);
    struct label label;
    struct text text = text_over(label.chars, sizeof label.chars);
    text_decimal(&text, size / one);
    text_puts(&text, fraction);
    text_putc(&text, ' ');
    text_puts(&text, units[unit]);
    return label;
}

struct label label_of_exact_size(uint64_t size)
{
    struct label label;
    struct text text = text_over(label.chars, sizeof label.chars);
    text_decimal(&text, size);
    text_puts(&text, size == 1 ? " byte" : " bytes");
    if (size >= 1024) {
        text_puts(&text, " (");
        text_puts(&text, SHORT_SIZE(size));
        text_putc(&text, ')');
    }
    return label;
}

void text_pad(struct text *text, const char *string, size_t width)
{
    text_puts(text, string);
    for (size_t length = strlen(string); length < width; length++)
        text_putc(text, ' ');
}
