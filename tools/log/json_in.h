/* Reads JSON in place: one pass checks an object and notes where the log's fields lie in it. */
#pragma once

#include "common/contract/calls.h"
#include "common/contract/fields.h"

#define JSON_MAX_DEPTH 32

/* The first character of each field's value, or NULL. The text must outlive the record. */
struct record {
    const char *field[FIELD_COUNT];
};

enum json_status {
    JSON_OK,
    JSON_BAD,
    JSON_TOO_DEEP
};

/* Reads the object at `*cursor` in NUL-terminated text, and moves the cursor past it. */
enum json_status json_read_record(const char **cursor, struct record *record);

/* The rest take values from a record, or NULL, and give 0, false or "" for the wrong type. */

/* A number, or a string in hex or decimal. Too large a one gives UINT64_MAX. */
uint64_t json_to_number(const char *value);
bool json_is_number(const char *value);
#define json_is_string(value) ((value) && *(value) == '"')
#define json_is_true(value) ((value) && *(value) == 't')
bool json_equals(const char *value, const char *word);

/* A field of the `record` in scope. */
#define VALUE(name) (record->field[FIELD_##name])
#define NUMBER(name) json_to_number(VALUE(name))

ze_result_t json_to_result(const char *value);

/* The index of the word that the value is, or `count`. */
size_t json_choose(const char *value, const char *const *words, size_t count);

/* It lasts until the next call. */
const char *json_to_string(const char *value);

/* An array's first element, and the one after `element`; NULL at the end. */
const char *json_first(const char *array);
const char *json_next(const char *element);

const char *json_member(const char *object, const char *key);
