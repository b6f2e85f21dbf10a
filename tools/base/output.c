/* How the tool writes its results, how it complains, and how it ends. */
#include "base/tool.h"

__attribute__((format(printf, 1, 0))) static void put_line(const char *format, va_list arguments)
{
    struct text raw = text_growing();
    struct text line = text_growing();
    text_vprintf(&raw, format, arguments);
    escape_visible(&line, raw.data);
    (void)fprintf(stderr, "zealign: %s\n", line.data);
    free(raw.data);
    free(line.data);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(format, arguments);
    va_end(arguments);
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(format, arguments);
    va_end(arguments);
    exit(STATUS_TROUBLE);
}

void write_output(struct text *text, const char *path)
{
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream || fwrite(text->data, 1, text->length, stream) != text->length ||
        (path ? fclose(stream) : fflush(stream)) != 0)
        give_up("cannot write %s: %s", path ? path : "to standard output", strerror(errno));
    free(text->data);
}
