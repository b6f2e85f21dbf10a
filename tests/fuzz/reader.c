/* libFuzzer's entry: any bytes go through the reader and every format. */
#include "log/reader.h"
#include "analysis/conclusion.h"
#include "analysis/devices.h"
#include "analysis/ingest.h"
#include "analysis/pictures.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/signature.h"
#include "analysis/stacks.h"
#include "analysis/suppressions.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "common/base/escape.h"
#include "common/base/text.h"
#include "format/format_github.h"
#include "format/format_html.h"
#include "format/format_json.h"
#include "format/format_junit.h"
#include "format/format_suppressions.h"
#include "format/format_text.h"
#include "log/json_in.h"

#include <stdio.h>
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

/* The tool ends with its reports, but the fuzzer makes thousands. */
static void free_place(void *node)
{
    struct place *place = node;
    free(place->stack.items);
    free(place->ranks);
    names_clear(&place->commands);
}

static void free_group(void *node)
{
    struct group *group = node;
    free(group->picture ? group->picture->maps : NULL);
    free(group->picture);
    free(group->query_stack.items);
    map_clear(&group->all_tests, NULL);
    names_clear(&group->tests);
    free_place(group);
}

static void free_audience(struct audience *audience)
{
    names_clear(&audience->users);
    names_clear(&audience->jobs);
}

static void free_program(void *program)
{
    free_audience(&((struct program *)program)->audience);
}

static void free_signature(void *signature)
{
    map_clear(&((struct signature *)signature)->places, NULL);
}

static void free_stack(void *stack)
{
    free(((struct kept_stack *)stack)->frames.items);
}

static void free_card(void *node)
{
    struct card_usage *card = node;
    free(card->tenures);
    free(card->failed);
}

static void report_free(struct report *report)
{
    map_clear(&report->strings, NULL);
    names_clear(&report->drivers);
    names_clear(&report->gaps);
    names_clear(&report->loaders);
    names_clear(&report->sycl_runtimes);
    free_audience(&report->audience);
    map_clear(&report->latest_runs, NULL);
    map_clear(&report->signatures, free_signature);
    map_clear(&report->fix_map, free_place);
    map_clear(&report->pair_map, NULL);
    map_clear(&report->group_map, free_group);
    for (size_t i = 0; i < MOST_TIMELINES; i++)
        free(report->timelines[i]);
    names_clear(&report->sink.counts.unread);
    map_clear(&report->program_map, free_program);
    map_clear(&report->stacks, free_stack);
    map_clear(&report->card_map, free_card);
    names_clear(&report->skipped_kernel_names);
    names_clear(&report->kernel_lines.skipped);
    names_clear(&report->kernel_lines.doubtful);
    names_clear(&report->needed_forbidden_fix);
    map_clear(&report->kernel_map, NULL);
    map_clear(&report->runs, NULL);
    names_clear(&report->sink.counts.remarks);
    free(report->cards);
    free(report->programs);
    free(report->fixes);
    for (size_t i = 0; i < report->process_count; i++) {
        for (size_t j = 0; j < report->processes[i].device_count; j++)
            devices_drop_details(&report->processes[i].devices[j]);
        free(report->processes[i].devices);
    }
    free(report->processes);
    free(report->groups);
    free(report->pairs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)(uintptr_t)data, size, "r") : NULL;
    if (!stream)
        return 0;
    struct report report = {.fail_on = SEVERITY_ERROR, .draws = true, .max_memory = 1 << 30};
    free(read_log(ingest_into(&report), stream, &(struct log_source){.name = "fuzz"}).error);
    (void)fclose(stream);
    report_conclude(&report, &(struct suppressions){0}, SHOWN_NOTHING);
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
