#include "log/reader.h"

#include "base/memory.h"
#include "log/json_in.h"
#include "log/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* An object that runs over several lines. */
struct multiline {
    struct text text; /* empty when there is none */
    uint64_t first_line;
    uint64_t line_count;
    size_t prefix; /* what stands before each line, such as a timestamp */
    size_t column; /* of the opening brace */
    int depth;
    bool is_indented;
};

struct reader {
    struct log_sink *sink;
    struct reading reading;
    struct multiline multiline;
    const struct log_source *source;
    uint64_t damaged;
    bool is_at_end;
};

static void fail(struct reader *reader, uint64_t line, const char *reason)
{
    if (!reader->reading.error)
        reader->reading.error =
            must_format("%s:%" PRIu64 ": %s", reader->source->name, line, reason);
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t")] == '\0';
}

/* Whether the text has this key, and a value that begins with `value` and then one of `next`. */
static bool has_member(const char *text, const char *end, const char *key, const char *value,
                       const char *next)
{
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at += strlen(key);
        const char *found = at + strspn(at, " \"");
        if (found + strlen(value) < end && starts_with(found, value) &&
            strchr(next, found[strlen(value)]))
            return true;
    }
    return false;
}

/* Whether the text at a brace begins as `expected` does, as far as either goes. We write no
 * spaces, but a pretty-printer does. */
static bool begins_like(const char *brace, const char *end, const char *expected)
{
    const char *spaces = memchr(brace, '\n', (size_t)(end - brace)) ? " \t\n" : "";
    while (end > brace && strchr(" \t", end[-1]))
        end--;
    for (const char *at = brace; at < end && *expected; at++)
        if (!strchr(spaces, *at) && *at != *expected++)
            return false;
    return true;
}

/* Whether broken text was one of our records. A CI page also has other programs' source and
 * output, in which one of our keys proves nothing. */
static bool looks_like_ours(const char *text, const char *end)
{
    static const char digits[] = "0123456789";
    const bool has_our_tail = has_member(text, end, "\"time_ns\":", "", digits) &&
                              (has_member(text, end, "\"pid\":", "", digits) ||
                               has_member(text, end, "\"record\":", "", digits));
    const char *brace = memchr(text, '{', (size_t)(end - text));
    if (has_our_tail || !brace)
        return has_our_tail;
    for (size_t type = 0; type < RECORD_TYPE_COUNT; type++)
        if (begins_like(brace, end, LABEL("{\"type\":\"%s\"", record_type_names[type])))
            return true;
    return has_member(brace, end, "\"call\":", "ze", "CMPV") &&
           !memchr(brace, '}', (size_t)(end - brace));
}

/* For text that is no whole record; NULL for none. Returns whether it was a damaged one of ours. */
static bool note_damage(struct reader *reader, const char *text, const char *end)
{
    const bool is_ours = text && looks_like_ours(text, end);
    reader->damaged += is_ours;
    return is_ours;
}

enum sort {
    SORT_TAKEN,
    SORT_UNKNOWN_TYPE, /* from a later release */
    SORT_FOREIGN,      /* someone else's JSON */
    SORT_DAMAGED,
    SORT_NEWER_FORMAT
};

/* Those without which a record of this type says nothing. */
static bool has_its_fields(const struct record *record, enum record_type type)
{
    switch (type) {
    case RECORD_start:
        return NUMBER(format) == LOG_FORMAT;
    case RECORD_driver:
        return VALUE(drivers);
    case RECORD_call:
        return json_is_string(VALUE(call)) && json_is_string(VALUE(result));
    case RECORD_finding:
        return json_is_string(VALUE(rule));
    case RECORD_fix:
    case RECORD_kernel:
    case RECORD_count:
        return json_is_number(VALUE(count)) && VALUE(record);
    case RECORD_site:
        return VALUE(stack) && VALUE(record);
    case RECORD_memory:
        return VALUE(peak) && VALUE(record);
    case RECORD_clue:
        return VALUE(call) && VALUE(record);
    case RECORD_progress:
    case RECORD_end:
        return json_is_number(VALUE(calls));
    case RECORD_outcome:
        return json_is_number(VALUE(status)) && VALUE(time_ns);
    case RECORD_run:
        return VALUE(processes) && VALUE(gaps) && VALUE(time_ns);
    case RECORD_TYPE_COUNT:
        break;
    }
    return false;
}

static enum sort classify(const struct record *record, enum record_type type)
{
    if (type == RECORD_start && NUMBER(format) > LOG_FORMAT)
        return SORT_NEWER_FORMAT;
    if (has_its_fields(record, type))
        return SORT_TAKEN;
    if (!json_is_string(VALUE(type)) || (!VALUE(time_ns) && !VALUE(seq)))
        return SORT_FOREIGN;
    /* Whatever its type, a record with a rule or a result is evidence that cannot be passed over.
     */
    const bool holds_evidence = VALUE(rule) || VALUE(result);
    return type == RECORD_TYPE_COUNT && !holds_evidence ? SORT_UNKNOWN_TYPE : SORT_DAMAGED;
}

/* Returns the end of the object at `start`, or NULL if there is no whole one. */
static const char *take_object(struct reader *reader, const char *start, uint64_t line,
                               bool *is_ours)
{
    struct record record;
    const enum json_status status = json_read_record(&start, &record);
    if (status == JSON_TOO_DEEP)
        fail(reader, line, "this record is nested deeper than the limit of 32 levels");
    if (status != JSON_OK)
        return NULL;

    struct log_sink *sink = reader->sink;
    const enum record_type type = (enum record_type)json_choose(
        record.field[FIELD_type], record_type_names, RECORD_TYPE_COUNT);
    const enum sort sort = classify(&record, type);
    if (sort == SORT_TAKEN || (sort == SORT_UNKNOWN_TYPE && reader->reading.records))
        sink->take(sink, reader->source, type, &record);
    sink->counts.records += sort == SORT_TAKEN;
    sink->counts.unknown_records += sort == SORT_UNKNOWN_TYPE;
    if (sort == SORT_NEWER_FORMAT)
        fail(reader, line, "this log has a newer format than this zealign reads; upgrade zealign");
    reader->damaged += sort == SORT_DAMAGED;
    reader->reading.records += sort == SORT_TAKEN || sort == SORT_NEWER_FORMAT;
    *is_ours |= sort != SORT_FOREIGN;
    return start;
}

static void end_multiline(struct reader *reader)
{
    struct multiline *multiline = &reader->multiline;
    bool is_ours = false;
    const char *text = multiline->text.data;
    const bool is_whole = take_object(reader, text, multiline->first_line, &is_ours);
    /* A brace alone may end a line of anyone's source, unless it is all of a log's last line. */
    const bool may_be_ours = multiline->line_count > 1 || (reader->is_at_end && !multiline->column);
    const bool is_damaged =
        !is_whole && may_be_ours && note_damage(reader, text, text + multiline->text.length);
    if (!is_ours && !is_damaged)
        reader->reading.other_lines += multiline->line_count;
    text_cut(&multiline->text, 0);
}

static void add_to_multiline(struct reader *reader, const char *text)
{
    struct multiline *multiline = &reader->multiline;
    bool in_string = false;
    for (const char *at = text; *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string)
            multiline->depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    text_puts(&multiline->text, text);
    text_putc(&multiline->text, '\n');
    multiline->line_count++;
    if (multiline->text.length > LINE_LIMIT)
        fail(reader, multiline->first_line, "this record is longer than the limit of 1 MiB");
    else if (multiline->depth <= 0 || multiline->depth > JSON_MAX_DEPTH || in_string)
        end_multiline(reader);
}

static void begin_multiline(struct reader *reader, const char *line, const char *brace,
                            uint64_t number)
{
    size_t prefix = (size_t)(brace - line);
    while (prefix && (line[prefix - 1] == ' ' || line[prefix - 1] == '\t'))
        prefix--;
    reader->multiline = (struct multiline){.text = reader->multiline.text,
                                           .first_line = number,
                                           .prefix = prefix,
                                           .column = (size_t)(brace - line)};
    add_to_multiline(reader, brace);
}

/* A pretty-printer starts a line with a key, a bracket or, inside an array, a plain value. */
static bool continues_json(const char *text, const struct multiline *multiline)
{
    if (*text == '}' || *text == ']')
        return text[1 + strspn(text + 1, ",]} \t")] == '\0';
    if (*text == '"' || *text == '{')
        return true;
    return multiline->depth > 1 && text[strspn(text, "[],0123456789.eE+-truefalsn \t")] == '\0';
}

/* False if the line has to be read afresh, because the open object was cut off before it. */
static bool read_in_multiline(struct reader *reader, const char *line)
{
    struct multiline *multiline = &reader->multiline;
    const char *text = line + strnlen(line, multiline->prefix);
    text += strspn(text, " \t");
    const size_t column = (size_t)(text - line);
    const bool fits = continues_json(text, multiline);
    const bool starts_anew =
        strstr(line, "{\"type\"") || (fits && *text == '{' && column <= multiline->column &&
                                      (multiline->is_indented || multiline->depth == 1));
    if (starts_anew) {
        end_multiline(reader);
        return false;
    }
    if (fits && *text) {
        multiline->is_indented |= column > multiline->column;
        add_to_multiline(reader, text);
    } else {
        reader->reading.other_lines += !is_blank(line);
    }
    return true;
}

static void read_line(struct reader *reader, const char *line, uint64_t number)
{
    if (reader->multiline.text.length && read_in_multiline(reader, line))
        return;

    const uint64_t damaged_before = reader->damaged;
    bool has_ours = false;
    /* Where the text that no record accounts for starts. Without a brace, the line may be the tail
     * of a record whose head was cut off. */
    const char *broken = strchr(line, '{') ? NULL : line;
    unsigned attempts = 0; /* bounded, or a long line of braces would take quadratic time */
    for (const char *at = line;
         !reader->reading.error && attempts < 64 && (at = strchr(at, '{'));) {
        bool is_ours = false;
        const bool opens_multiline = is_blank(at + 1);
        const char *end = opens_multiline ? NULL : take_object(reader, at, number, &is_ours);
        if (is_ours || opens_multiline) {
            note_damage(reader, broken, at);
            broken = NULL;
        } else if (!end) {
            broken = broken ? broken : at;
            attempts++;
        }
        if (opens_multiline) {
            begin_multiline(reader, line, at, number);
            return;
        }
        has_ours |= is_ours;
        at = end ? end : at + 1;
    }
    note_damage(reader, broken, line + strlen(line));
    if (!has_ours && reader->damaged == damaged_before && line[strspn(line, " \t[],")])
        reader->reading.other_lines++;
}

static void show_progress(struct log_sink *sink)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms < sink->progress_due_ms)
        return;
    if (sink->progress_due_ms && isatty(STDERR_FILENO))
        sink->has_shown_progress =
            fprintf(stderr, "\rzealign: reading log %" PRIu64 ", %" PRIu64 " records so far",
                    sink->counts.logs + 1, sink->counts.records) > 0;
    sink->progress_due_ms = now_ms + 250;
}

struct reading read_log(struct log_sink *sink, FILE *stream, const struct log_source *source)
{
    struct reader reader = {.sink = sink, .multiline.text = text_growing(), .source = source};
    struct lines lines = {.stream = stream};
    for (const char *line; !reader.reading.error && (line = lines_next(&lines));) {
        read_line(&reader, line, lines.number);
        if (lines.number % 8192 == 1)
            show_progress(sink);
    }
    if (lines.error)
        fail(&reader, lines.number, lines.error);
    reader.is_at_end = true;
    if (reader.multiline.text.length)
        end_multiline(&reader);
    sink->end_log(sink);
    reader.reading.is_compressed = lines.is_compressed;

    if (reader.reading.records) {
        sink->counts.logs++;
        sink->counts.damaged_records += reader.damaged;
        reader.reading.damaged_records = reader.damaged;
        sink->counts.other_lines += reader.reading.other_lines;
    } else {
        reader.reading.other_lines += reader.damaged;
    }
    free(reader.multiline.text.data);
    lines_close(&lines);
    return reader.reading;
}
