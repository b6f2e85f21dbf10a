#include "log/lines.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* One byte in eleven of random data is a control code that text does not use. Zeros do not count,
 * since a crash can leave them in a log. */
static bool is_binary(const unsigned char *bytes, size_t length)
{
    size_t codes = 0;
    for (size_t i = 0; i < length; i++)
        codes += bytes[i] < ' ' && !strchr("\b\t\n\f\r\033", bytes[i]);
    return codes > 8 + length / 20;
}

static void look_at_start(struct lines *lines, const unsigned char *bytes, size_t length)
{
    const unsigned mark = length < 2 ? 0 : (unsigned)bytes[0] << 8 | bytes[1];
    lines->is_utf16 = mark == 0xfffe || mark == 0xfeff;
    if (lines->is_utf16 &&
        (intptr_t)(lines->decoder = iconv_open("UTF-8//IGNORE", "UTF-16")) == -1) {
        lines->is_utf16 = false;
        lines->error = "this file is UTF-16, which this system cannot decode; save it as UTF-8";
    }
    /* gzip, zstd, xz, zip, bzip2 and lz4 */
    static const char *const packed[] = {"\37\213", "(\265/\375", "\3757zXZ",
                                         "PK\3\4",  "BZh9",       "\4\"M\30"};
    for (size_t i = 0; i < COUNT_OF(packed); i++)
        lines->is_compressed |= length >= 5 && memcmp(bytes, packed[i], strlen(packed[i])) == 0;
    if (lines->is_compressed)
        lines->error = "this file is compressed; unpack it, or pipe it in with `zcat FILE | "
                       "zealign report -`";
    else if (!lines->is_utf16 && is_binary(bytes, length))
        lines->error = "this is binary data, not text";
}

static void fill(struct lines *lines)
{
    static char bytes[1 << 16];
    static char decoded[2 * sizeof bytes];
    struct text *buffer = &lines->buffer;
    const size_t kept = buffer->length - lines->cursor.next;
    memmove(buffer->data, buffer->data + lines->cursor.next, kept);
    text_cut(buffer, kept);
    lines->cursor.next = 0;

    size_t length = lines->undecoded;
    length += fread(bytes + length, 1, sizeof bytes - length, lines->stream);
    lines->at_end = length < sizeof bytes;
    if (ferror(lines->stream))
        lines->error = strerror(errno);
    if (lines->number == 1 && kept == 0 && !lines->is_utf16)
        look_at_start(lines, (const unsigned char *)bytes, length);
    if (lines->is_utf16) {
        char *from = bytes;
        char *to = decoded;
        (void)iconv(lines->decoder, &from, &length, &to, &(size_t){sizeof decoded});
        text_put(buffer, decoded, (size_t)(to - decoded));
        lines->undecoded = length < 4 ? length : 0; /* half a character */
        memmove(bytes, from, lines->undecoded);
    } else {
        text_put(buffer, bytes, length);
    }

    /* A crash can leave a run of zeros in a file, with whole records after it. */
    char *const end = buffer->data + buffer->length;
    for (char *zero = buffer->data + kept; (zero = memchr(zero, 0, (size_t)(end - zero)));)
        *zero = ' ';
}

char *lines_next(struct lines *lines)
{
    if (!lines->buffer.data)
        lines->buffer = text_growing();
    lines->number++;
    while (!lines->error) {
        char *line = line_take(lines->buffer.data, &lines->cursor, lines->at_end);
        const size_t length = line ? strlen(line) : lines->buffer.length - lines->cursor.next;
        if (length > LINE_LIMIT)
            lines->error = "this line is longer than the limit of 1 MiB; is it a zealign log?";
        else if (line || lines->at_end)
            return line;
        else
            fill(lines);
    }
    return NULL;
}

void lines_close(struct lines *lines)
{
    free(lines->buffer.data);
    if (lines->is_utf16)
        iconv_close(lines->decoder);
}
