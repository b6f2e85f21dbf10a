/* Puts the commas, keys and values of JSON. */
#include "common/base/json_out.h"
#include "common/base/escape.h"

static void begin_value(struct text *text, const char *key)
{
    const int last = text->length ? text->data[text->length - 1] : '\n';
    if (last != '{' && last != '[' && last != '\n')
        text_putc(text, ',');
    if (key) {
        text_putc(text, '"');
        text_puts(text, key);
        text_put(text, "\":", 2);
    }
}

void json_open(struct text *text, const char *key, char bracket)
{
    begin_value(text, key);
    text_putc(text, bracket);
}

void json_number(struct text *text, const char *key, uint64_t value)
{
    begin_value(text, key);
    text_decimal(text, value);
}

void json_optional_number(struct text *text, const char *key, uint64_t value)
{
    if (value)
        json_number(text, key, value);
}

void json_hex(struct text *text, const char *key, uint64_t value)
{
    json_open(text, key, '"');
    text_hex(text, value);
    text_putc(text, '"');
}

void json_bool(struct text *text, const char *key, bool value)
{
    begin_value(text, key);
    text_puts(text, value ? "true" : "false");
}

void json_string(struct text *text, const char *key, const char *value)
{
    begin_value(text, key);
    escape_json(text, value);
}

void json_optional_string(struct text *text, const char *key, const char *value)
{
    if (*value)
        json_string(text, key, value);
}

void json_word(struct text *text, const char *key, const char *value)
{
    json_open(text, key, '"');
    text_puts(text, value);
    text_putc(text, '"');
}
