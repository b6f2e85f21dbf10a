#include "base/output.h"

#include "base/memory.h"
#include "common/base/escape.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void put_visible(struct text *text, const char *format, ...)
{
    SCRATCH_TEXT(raw);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    const bool ends_line = format[strlen(format) - 1] == '\n';
    text_cut(&raw, raw.length - ends_line);
    escape_visible(text, raw.data);
    text_puts(text, ends_line ? "\n" : "");
}

void complain(const char *format, ...)
{
    SCRATCH_TEXT(raw);
    SCRATCH_TEXT(line);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    put_visible(&line, "zealign: %s\n", raw.data);
    (void)fputs(line.data, stderr);
}

void write_output(struct text *text, const char *path)
{
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream || fwrite(text->data, 1, text->length, stream) != text->length ||
        (path ? fclose(stream) : fflush(stream)) != 0)
        give_up("cannot write %s: %s", path ? path : "to standard output", strerror(errno));
    free(text->data);
}
