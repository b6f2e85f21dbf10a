#include "log/json_in.h"

#include "base/memory.h"
#include "common/base/escape.h"

#include <string.h>

#define KEY_SLOTS 256

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\t')
        at++;
    return at;
}

/* Each skip_ function returns the end of what starts at `at`, or NULL if that is malformed. */
static const char *skip_string(const char *at)
{
    if (*at != '"')
        return NULL;
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
        if ((unsigned char)*at < ' ')
            return NULL;
    }
    return at + 1;
}

static const char *skip_digits(const char *at)
{
    if (!is_digit(*at))
        return NULL;
    while (is_digit(*at))
        at++;
    return at;
}

static const char *skip_number(const char *at)
{
    at = skip_digits(at + (*at == '-'));
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static size_t key_slot(const char *key, size_t length)
{
    return (length * 31 + (size_t)key[0] * 7 + (size_t)key[length - 1]) % KEY_SLOTS;
}

/* FIELD_COUNT for a key that we do not know. */
static enum field field_named(const char *key, size_t length)
{
    static struct {
        enum field field;
        size_t length; /* 0 in a free slot */
    } slots[KEY_SLOTS];
    static enum field entered;
    for (; entered < FIELD_COUNT; entered++) {
        const size_t name_length = strlen(field_names[entered]);
        size_t slot = key_slot(field_names[entered], name_length);
        while (slots[slot].length)
            slot = (slot + 1) % KEY_SLOTS;
        slots[slot].field = entered;
        slots[slot].length = name_length;
    }
    if (length == 0)
        return FIELD_COUNT;
    for (size_t slot = key_slot(key, length); slots[slot].length; slot = (slot + 1) % KEY_SLOTS)
        if (slots[slot].length == length &&
            memcmp(field_names[slots[slot].field], key, length) == 0)
            return slots[slot].field;
    return FIELD_COUNT;
}

static const char *skip_value(const char *at, int depth, bool *too_deep);

/* Skips a key and its colon, and notes in `record`, if there is one, where the value starts. */
static const char *skip_key(const char *at, struct record *record)
{
    const char *key_end = skip_string(at);
    const char *colon = key_end ? skip_space(key_end) : NULL;
    if (!colon || *colon != ':')
        return NULL;
    const char *value = skip_space(colon + 1);
    const enum field field = record ? field_named(at + 1, (size_t)(key_end - at - 2)) : FIELD_COUNT;
    if (field != FIELD_COUNT)
        record->field[field] = value;
    return value;
}

static const char *skip_container(const char *at, int depth, bool *too_deep, struct record *record)
{
    const char closing = *at == '{' ? '}' : ']';
    if (depth >= JSON_MAX_DEPTH) {
        *too_deep = true;
        return NULL;
    }
    at = skip_space(at + 1);
    if (*at == closing)
        return at + 1;
    for (;;) {
        if (closing == '}' && !(at = skip_key(at, record)))
            return NULL;
        if (!(at = skip_value(at, depth + 1, too_deep)))
            return NULL;
        at = skip_space(at);
        if (*at != ',')
            return *at == closing ? at + 1 : NULL;
        at = skip_space(at + 1);
    }
}

static const char *skip_value(const char *at, int depth, bool *too_deep)
{
    static const char *const words[] = {"true", "false", "null"};
    if (*at == '{' || *at == '[')
        return skip_container(at, depth, too_deep, NULL);
    if (*at == '"' || *at == '-' || is_digit(*at))
        return *at == '"' ? skip_string(at) : skip_number(at);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (starts_with(at, words[i]))
            return at + strlen(words[i]);
    return NULL;
}

enum json_status json_read_record(const char **cursor, struct record *record)
{
    *record = (struct record){0};
    bool too_deep = false;
    const char *end = **cursor == '{' ? skip_container(*cursor, 0, &too_deep, record) : NULL;
    if (!end)
        return too_deep ? JSON_TOO_DEEP : JSON_BAD;
    *cursor = end;
    return JSON_OK;
}

bool json_is_number(const char *value)
{
    return value && is_digit(value[*value == '"']);
}

/* 16 for anything else. */
static unsigned hex_digit(char letter)
{
    const int lower = letter | 0x20;
    if (is_digit(letter))
        return (unsigned)(letter - '0');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

uint64_t json_to_number(const char *value)
{
    uint64_t number = 0;
    if (json_is_string(value) && value[1] == '0' && value[2] == 'x') {
        for (value += 3; hex_digit(*value) < 16; value++)
            number = number << 4 | hex_digit(*value);
        return number;
    }
    if (!json_is_number(value))
        return 0;

    value += *value == '"';
    const char *at = value;
    for (; is_digit(*at); at++)
        number =
            number > UINT64_MAX / 10 ? UINT64_MAX : add_saturating(number * 10, hex_digit(*at));
    if (*at != '.' && *at != 'e' && *at != 'E')
        return number;
    /* jq writes large integers as 1.7e+18. */
    const double real = strtod(value, NULL);
    return real >= 0x1p64 ? UINT64_MAX : (uint64_t)real;
}

bool json_equals(const char *value, const char *word)
{
    if (!json_is_string(value))
        return false;
    for (value++; *word && *value == *word; value++)
        word++;
    return *word == '\0' && *value == '"';
}

size_t json_choose(const char *value, const char *const *words, size_t count)
{
    size_t index = 0;
    while (index < count && !json_equals(value, words[index]))
        index++;
    return index;
}

/* Reads \uXXXX; UTF8_INVALID, without moving, if that is not what comes. */
static uint32_t read_unit(const char **cursor)
{
    const char *at = *cursor;
    uint32_t unit = 0;
    if (at[0] != '\\' || at[1] != 'u')
        return UTF8_INVALID;
    for (int i = 2; i < 6; i++) {
        if (hex_digit(at[i]) == 16)
            return UTF8_INVALID;
        unit = unit << 4 | hex_digit(at[i]);
    }
    *cursor += 6;
    return unit;
}

static uint32_t read_escape(const char **cursor)
{
    static const char letters[] = "bfnrt";
    static const char meanings[] = "\b\f\n\r\t";
    const uint32_t unit = read_unit(cursor);
    if (unit == UTF8_INVALID) {
        const char letter = (*cursor)[1];
        const char *known = strchr(letters, letter);
        *cursor += 2;
        return (unsigned char)(known ? meanings[known - letters] : letter);
    }
    const char *after = *cursor;
    const uint32_t low = read_unit(&after);
    if (unit >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10) /* no pair of surrogates */
        return unit == 0 || IS_SURROGATE(unit) ? 0xfffd : unit;
    *cursor = after;
    return 0x10000 + ((unit - 0xd800) << 10 | (low - 0xdc00));
}

const char *json_to_string(const char *value)
{
    static struct text text;
    text = text.data ? text : text_growing();
    text_cut(&text, 0);
    for (const char *at = json_is_string(value) ? value + 1 : "\""; *at != '"';) {
        if (*at == '\\')
            utf8_put(&text, read_escape(&at));
        else
            text_putc(&text, *at++);
    }
    return text.data;
}

ze_result_t json_to_result(const char *value)
{
    return json_equals(value, "ZE_RESULT_SUCCESS") ? ZE_RESULT_SUCCESS
                                                   : result_named(json_to_string(value));
}

const char *json_first(const char *array)
{
    const char *element = array && *array == '[' ? skip_space(array + 1) : NULL;
    return element && *element != ']' ? element : NULL;
}

const char *json_next(const char *element)
{
    bool too_deep;
    const char *end = skip_value(element, 0, &too_deep);
    end = end ? skip_space(end) : NULL;
    return end && *end == ',' ? skip_space(end + 1) : NULL;
}

const char *json_member(const char *object, const char *key)
{
    const char *at = object && *object == '{' ? skip_space(object + 1) : NULL;
    for (const char *value; at && (value = skip_key(at, NULL)); at = json_next(value))
        if (json_equals(at, key))
            return value;
    return NULL;
}
