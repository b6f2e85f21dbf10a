#include "sim/say.h"

#include "common/base/escape.h"
#include "common/base/text.h"

#include <stdio.h>

void sim_say(const char *format, ...)
{
    char raw_bytes[1024], line_bytes[1536];
    struct text raw = text_over(raw_bytes, sizeof raw_bytes);
    struct text line = text_over(line_bytes, sizeof line_bytes);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    escape_visible(&line, raw.data);
    (void)fprintf(stderr, "zealign simulator: %s\n", line.data);
}
