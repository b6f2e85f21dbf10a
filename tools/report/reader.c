#include "report/reader.h"

#include "report/ingest.h"
#include "report/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An object that is spread over several lines. */
struct spread {
    struct text text; /* empty when there is none */
    uint64_t first_line;
    uint64_t line_count;
    size_t prefix; /* what stands before each line, such as a timestamp */
    size_t column; /* of the opening brace */
    int depth;
    bool is_indented;
};

struct reader {
    struct ingest ingest;
    struct reading reading;
    struct spread spread;
    const char *name;
    uint64_t damaged;
};

static void fail(struct reader *reader, uint64_t line, const char *reason)
{
    if (!reader->reading.error)
        reader->reading.error = must_format("%s:%" PRIu64 ": %s", reader->name, line, reason);
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t")] == '\0';
}

/* Whether broken text was probably one of our records, rather than someone's other output. */
static bool looks_like_ours(const char *text, const char *end)
{
    static const char *const marks[] = {
        "\"seq\":", "\"time_ns\":", "\"call\":", "\"format\":", "\"rule\":", "\"calls\":"};
    const size_t length = (size_t)(end - text);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(text, length, marks[i], strlen(marks[i])))
            return true;

    /* Else it has to begin as ours do, as far as it goes. */
    const char *expected = "{\"type\":\"";
    const char *at = memchr(text, '{', length);
    for (; at && at < end && *expected; at++)
        if (!strchr(" \t\n", *at) && *at != *expected++)
            return false;
    return at != NULL;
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

    const enum outcome outcome = ingest_record(&reader->ingest, &record);
    if (outcome == OUTCOME_NEWER_FORMAT)
        fail(reader, line, "this log has a newer format than this zealign reads; upgrade zealign");
    reader->damaged += outcome == OUTCOME_DAMAGED;
    reader->reading.records += outcome == OUTCOME_TAKEN || outcome == OUTCOME_NEWER_FORMAT;
    *is_ours |= outcome != OUTCOME_FOREIGN;
    return start;
}

static void end_spread(struct reader *reader)
{
    struct spread *spread = &reader->spread;
    bool is_ours = false;
    if (!take_object(reader, spread->text.data, spread->first_line, &is_ours) &&
        looks_like_ours(spread->text.data, spread->text.data + spread->text.length)) {
        reader->damaged++;
        is_ours = true;
    }
    if (!is_ours)
        reader->reading.other_lines += spread->line_count;
    text_cut(&spread->text, 0);
}

static void add_to_spread(struct reader *reader, const char *text)
{
    struct spread *spread = &reader->spread;
    bool in_string = false;
    for (const char *at = text; *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string)
            spread->depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    text_puts(&spread->text, text);
    text_putc(&spread->text, '\n');
    spread->line_count++;
    if (spread->text.length > LINE_LIMIT)
        fail(reader, spread->first_line, "this record is longer than the limit of 1 MiB");
    else if (spread->depth <= 0 || spread->depth > JSON_MAX_DEPTH || in_string)
        end_spread(reader);
}

static void begin_spread(struct reader *reader, const char *line, const char *brace,
                         uint64_t number)
{
    size_t prefix = (size_t)(brace - line);
    while (prefix && (line[prefix - 1] == ' ' || line[prefix - 1] == '\t'))
        prefix--;
    reader->spread = (struct spread){.text = reader->spread.text,
                                     .first_line = number,
                                     .prefix = prefix,
                                     .column = (size_t)(brace - line)};
    add_to_spread(reader, brace);
}

/* A pretty-printer starts a line with a key, a bracket or, inside an array, a plain value. */
static bool continues_json(const char *text, const struct spread *spread)
{
    if (*text == '}' || *text == ']')
        return text[1 + strspn(text + 1, ",]} \t")] == '\0';
    if (*text == '"' || *text == '{')
        return true;
    return spread->depth > 1 && text[strspn(text, "[],0123456789.eE+-truefalsn \t")] == '\0';
}

/* False if the line has to be read afresh, because the spread object was cut off before it. */
static bool read_in_spread(struct reader *reader, const char *line)
{
    struct spread *spread = &reader->spread;
    const char *text = line + strnlen(line, spread->prefix);
    text += strspn(text, " \t");
    const size_t column = (size_t)(text - line);
    const bool fits = continues_json(text, spread);
    const bool starts_anew = fits ? *text == '{' && column <= spread->column &&
                                        (spread->is_indented || spread->depth == 1)
                                  : strstr(line, "{\"type\"") != NULL;
    if (starts_anew) {
        end_spread(reader);
        return false;
    }
    if (fits && *text) {
        spread->is_indented |= column > spread->column;
        add_to_spread(reader, text);
    } else {
        reader->reading.other_lines += !is_blank(line);
    }
    return true;
}

static void read_line(struct reader *reader, const char *line, uint64_t number)
{
    if (reader->spread.text.length && read_in_spread(reader, line))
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
        const bool opens_spread = is_blank(at + 1);
        const char *end = opens_spread ? NULL : take_object(reader, at, number, &is_ours);
        if (is_ours || opens_spread) {
            reader->damaged += broken && looks_like_ours(broken, at);
            broken = NULL;
        } else if (!end) {
            broken = broken ? broken : at;
            attempts++;
        }
        if (opens_spread) {
            begin_spread(reader, line, at, number);
            return;
        }
        has_ours |= is_ours;
        at = end ? end : at + 1;
    }
    reader->damaged += broken && looks_like_ours(broken, broken + strlen(broken));
    if (!has_ours && reader->damaged == damaged_before && line[strspn(line, " \t[],")])
        reader->reading.other_lines++;
}

struct reading read_log(struct report *report, FILE *stream, const char *name,
                        void (*progress)(const struct report *report))
{
    struct reader reader = {
        .ingest = {.report = report, .name = name}, .spread.text = text_growing(), .name = name};
    struct lines lines = {.stream = stream};
    for (const char *line; !reader.reading.error && (line = lines_next(&lines));) {
        read_line(&reader, line, lines.number);
        if (progress && lines.number % 8192 == 1)
            progress(report);
    }
    if (lines.error)
        fail(&reader, lines.number, lines.error);
    if (reader.spread.text.length)
        end_spread(&reader);
    ingest_finish(&reader.ingest);

    if (reader.reading.records) {
        report->logs++;
        report->damaged_records += reader.damaged;
        report->other_lines += reader.reading.other_lines;
    } else {
        reader.reading.other_lines += reader.damaged;
    }
    free(reader.spread.text.data);
    lines_close(&lines);
    return reader.reading;
}
