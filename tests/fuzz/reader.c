/* libFuzzer's entry: any bytes go through the reader and every format. */
#include "analysis/report.h"
#include "common/base/text.h"
#include "format/formats.h"
#include "log/log.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_format(void (*format)(struct text *, const struct report *),
                         const struct report *report)
{
    struct text out = text_growing();
    format(&out, report);
    /* Whatever came in, what goes out is UTF-8 without control codes, and the JSON is JSON. */
    for (const char *at = out.data; *at;) {
        const uint32_t code = utf8_next(&at);
        if (code == UTF8_INVALID || (code < ' ' && code != '\n'))
            abort();
    }
    const char *cursor = out.data;
    struct record record;
    if (format == format_json && json_read_record(&cursor, &record) != JSON_OK)
        abort();
    free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)(uintptr_t)data, size, "r") : NULL;
    if (!stream)
        return 0;
    struct report report = {.fail_on = SEVERITY_ERROR, .draws = true};
    struct ingest ingest = ingest_into(&report);
    free(read_log(&ingest.sink, stream, "fuzz", NULL).error);
    (void)fclose(stream);
    report_conclude(&report, &(struct suppressions){0});
    check_format(format_text, &report);
    check_format(format_summary, &report);
    check_format(format_json, &report);
    check_format(format_junit, &report);
    check_format(format_github, &report);
    check_format(format_html, &report);
    check_format(format_suppressions, &report);
    report_free(&report);
    return 0;
}
