/* From files to records: each part reads through the one before it. */
#pragma once

#include "base/tool.h"
#include "common/contract/calls.h"
#include "common/contract/fields.h"

#include <iconv.h>

/* lines.c */

#define LINE_LIMIT (1 << 20)

/* Set `stream`, and zero the rest. */
struct lines {
    FILE *stream;
    uint64_t number; /* of the line last returned, or that failed */
    const char *error;
    bool is_compressed; /* which is an error too */

    bool is_utf16;
    iconv_t decoder;
    size_t undecoded;
    struct text buffer;
    size_t next;
    bool after_return, at_end;
};

/* The next line, without its end, valid until the next call. NULL at the end or on an error. */
char *lines_next(struct lines *lines);
void lines_close(struct lines *lines);

/* json_in.c */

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

/* reader.c */

struct log_counts {
    uint64_t logs, records;
    uint64_t damaged_records, unknown_records, other_lines, ignored_files, empty_logs;
    uint64_t cut_ends; /* the damaged records that were the last of their log */
    uint64_t unread_logs;
    char *first_unread; /* "NAME: why", for the owner to free */
};

/* Where records go; one of a later release has RECORD_TYPE_COUNT. It is the first member of its
 * owner. */
struct log_sink {
    void (*take)(struct log_sink *sink, const char *log, enum record_type type,
                 const struct record *record);
    void (*end_log)(struct log_sink *sink);
    struct log_counts counts;
    int64_t progress_due_ms;
    bool has_shown_progress; /* on a terminal, in a line that inputs_close erases */
};

struct reading {
    uint64_t records, other_lines;
    bool is_compressed;
    char *error; /* "NAME:LINE: what is wrong", to be freed; NULL if all was read */
};

struct reading read_log(struct log_sink *sink, FILE *stream, const char *name);

/* inputs.c */

/* Set `sink`, and zero the rest. */
struct inputs {
    struct log_sink *sink;
    struct interval_tree already_read;
};

/* `path` may be "-". Returns why it cannot be read, to be freed, or NULL. What is wrong inside a
 * directory is noted instead, and the rest of it is read. */
char *inputs_read(struct inputs *inputs, const char *path);

/* Counts a log whose evidence is missing. It takes over `fault`, and does nothing for NULL. */
void inputs_note_unread(struct inputs *inputs, char *fault);

/* Whether `path` is one of the logs that have been read. */
bool inputs_include(const struct inputs *inputs, const char *path);

void inputs_close(struct inputs *inputs);
