#include "report/lines.h"

#include "report/memory.h"
#include "util/escape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void detect_encoding(struct lines *lines, const unsigned char *bytes, size_t length)
{
    const unsigned mark = length < 2 ? 0 : (unsigned)bytes[0] << 8 | bytes[1];
    lines->encoding = mark == 0xfffe   ? ENCODING_UTF16_LITTLE
                      : mark == 0xfeff ? ENCODING_UTF16_BIG
                                       : ENCODING_UTF8;
    if (mark == 0x1f8b || mark == 0x28b5 || mark == 0xfd37 ||
        (length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0))
        lines->error = "this file is compressed; unpack it, or pipe it in with `zcat FILE | "
                       "zealign report -`";
}

static void put_utf16(struct lines *lines, const unsigned char *bytes, size_t length)
{
    const size_t high = lines->encoding == ENCODING_UTF16_LITTLE;
    for (size_t i = 0; i + 1 < length; i += 2) {
        const uint32_t unit = (uint32_t)bytes[i + high] << 8 | bytes[i + 1 - high];
        const uint32_t pair = utf16_join(lines->high_half, unit);
        lines->high_half = unit;
        if (pair != UTF8_INVALID || !utf16_is_half(unit))
            utf8_put(&lines->buffer, pair != UTF8_INVALID ? pair : unit);
    }
}

static void fill(struct lines *lines)
{
    static unsigned char bytes[1 << 16];
    struct text *buffer = &lines->buffer;
    const size_t kept = buffer->length - lines->next;
    memmove(buffer->data, buffer->data + lines->next, kept);
    text_cut(buffer, kept);
    lines->next = 0;

    const size_t length = fread(bytes, 1, sizeof bytes, lines->stream);
    lines->at_end = length < sizeof bytes;
    if (ferror(lines->stream))
        lines->error = strerror(errno);
    if (lines->encoding == ENCODING_UNKNOWN)
        detect_encoding(lines, bytes, length);
    if (lines->encoding == ENCODING_UTF8)
        text_put(buffer, (const char *)bytes, length);
    else
        put_utf16(lines, bytes, length);

    /* A crash can leave a run of zeros in a file, with whole records after it. */
    char *const end = buffer->data + buffer->length;
    for (char *zero = buffer->data + kept; (zero = memchr(zero, 0, (size_t)(end - zero)));)
        *zero = ' ';
}

char *lines_next(struct lines *lines)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (!lines->buffer.data)
        lines->buffer = text_growing();
    lines->number++;
    while (!lines->error) {
        char *line = lines->buffer.data + lines->next;
        if (lines->after_return && *line) {
            lines->after_return = false;
            lines->next += *line == '\n';
            continue;
        }
        const size_t length = strcspn(line, "\r\n");
        if (length > LINE_LIMIT) {
            lines->error = "this line is longer than the limit of 1 MiB; is it a zealign log?";
        } else if (line[length] || (lines->at_end && length)) {
            lines->after_return = line[length] == '\r';
            lines->next += length + (line[length] != '\0');
            line[length] = '\0';
            return strncmp(line, mark, sizeof mark - 1) == 0 ? line + sizeof mark - 1 : line;
        } else if (lines->at_end) {
            break;
        } else {
            fill(lines);
        }
    }
    return NULL;
}

void lines_close(struct lines *lines)
{
    free(lines->buffer.data);
}
