/* Reads and writes UTF-8, and escapes it for a terminal and for JSON. */
#include "common/base/escape.h"

uint32_t utf8_next(const char **cursor)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return UTF8_INVALID;

    const unsigned more = 1U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[more] || code >= UTF8_INVALID || IS_SURROGATE(code))
        return UTF8_INVALID;
    *cursor += more;
    return code;
}

void utf8_put(struct text *text, uint32_t code)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = 0U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_putc(text, (char)(lead[more] | code >> (6 * more)));
    while (more--)
        text_putc(text, (char)(0x80 | ((code >> (6 * more)) & 0x3f)));
}

/* Control codes, line separators, direction overrides, and the two that XML forbids. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

/* CI systems act on ##[, ##vso[ and ##teamcity[ anywhere in a job's output. */
static bool opens_ci_command(const char *at)
{
    return *at == '#' && at[1] == '#' &&
           at[2 + strspn(at + 2, "abcdefghijklmnopqrstuvwxyz")] == '[';
}

void escape_visible(struct text *text, const char *string)
{
    /* GitHub acts on a line that starts like this, and any string may start one. */
    const char *first = string + strspn(string, " ");
    const char *command = starts_with(first, "::") ? first : NULL;
    while (*string) {
        const char *start = string;
        const uint32_t code = utf8_next(&string);
        const bool is_command = start == command || opens_ci_command(start);
        if (code != UTF8_INVALID && !is_control(code) && !is_command)
            text_put(text, start, (size_t)(string - start));
        else
            for (; start < string; start++)
                text_printf(text, "\\x%02x", (unsigned char)*start);
    }
}

void escape_json(struct text *text, const char *string)
{
    text_putc(text, '"');
    while (*string) {
        const char *start = string;
        const uint32_t code = utf8_next(&string);
        if (code == '"' || code == '\\')
            text_printf(text, "\\%c", *start);
        else if (code == '\n')
            text_puts(text, "\\n");
        else if (code == UTF8_INVALID)
            text_puts(text, "\\ufffd");
        else if (is_control(code) || opens_ci_command(start))
            text_printf(text, "\\u%04x", code);
        else
            text_put(text, start, (size_t)(string - start));
    }
    text_putc(text, '"');
}
