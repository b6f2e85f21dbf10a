/* `zealign probe`: each device's page sizes, as text or JSON. */
#include "cli/probe.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/level_zero.h"
#include "cli/options.h"
#include "cli/self_test.h"
#include "common/ask/page_sizes.h"
#include "common/base/json_out.h"
#include "common/base/size_word.h"
#include "common/contract/fields.h"
#include "common/driver/releases.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

enum {
    JSON,
    SIM,
    SELF_TEST
};

#define SIZES_TRIED 4096 /* beyond the step, a small page apart */

static const char *const usual_sizes[] = {"1",    "4K", "64K", "1M", "2M",  "4M",  "16M", "64M",
                                          "256M", "1G", "4G",  "8G", "16G", "32G", NULL};

/* One device, and the sizes to ask it about. */
struct survey {
    uint64_t *sizes;
    size_t size_count;
    const struct gpu *gpu;
    struct page_source source;
    struct pages pages; /* all 0 if the device has no virtual memory */
    bool steps_once;    /* no size from the step on has another page, one size alone apart */
};

static void read_sizes(struct survey *survey, const char *const *words)
{
    for (; *words; words++) {
        /* Without quotes, `1.5 GiB` arrives as two words. */
        const bool unit_follows = words[1] && isalpha((unsigned char)words[1][0]);
        AUTO_FREE char *word =
            unit_follows ? must_format("%s %s", words[0], words[1]) : must_copy(words[0]);
        words += unit_follows;
        const char *fault = size_word_parse(word, &APPEND(survey->sizes, survey->size_count));
        if (fault)
            give_up("'%s' is not a size: %s", word, fault);
    }
}

static void learn_pages(struct survey *survey)
{
    const struct pages pages = pages_learn(&survey->source);
    void *address;
    /* Early drivers answer the query, and refuse everything else. */
    const ze_result_t result =
        ZE(zeVirtualMemReserve)(survey->source.context, NULL, pages.small, &address);
    if (result == ZE_RESULT_SUCCESS)
        ZE(zeVirtualMemFree)(survey->source.context, address, pages.small);
    survey->pages = result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE ? (struct pages){0} : pages;
    survey->steps_once = survey->pages.is_steady;
    for (size_t i = 0; i < SIZES_TRIED && survey->steps_once; i++)
        survey->steps_once =
            pages_size_for(&survey->source, pages.large_from + i * pages.small) >= pages.large;
}

static void put_exposure(struct text *out, const struct survey *survey)
{
    const struct pages *pages = &survey->pages;
    text_printf(out, "  Page size for 1 byte, which SYCL's get_mem_granularity hands out: %s\n",
                SHORT_SIZE(pages->small));
    if (!pages->large_from) {
        text_puts(out, "  Not exposed to the bug: the page size does not step up.\n");
        return;
    }
    if (survey->steps_once)
        text_printf(out, "  The page size steps up to %s at %s.\n", SHORT_SIZE(pages->large),
                    EXACT_SIZE(pages->large_from));
    else
        text_printf(out,
                    "  The page size changes at many sizes, first to %s; ask about each size.\n",
                    SHORT_SIZE(pages->large));
    text_printf(out,
                "  EXPOSED to the bug: a large size that is rounded only to %s can be refused.\n",
                SHORT_SIZE(pages->small));
}

static void put_device(struct text *out, const struct survey *survey)
{
    const struct gpu *gpu = survey->gpu;
    const uint64_t limit = gpu->properties.maxMemAllocSize;
    text_puts(out, out->length ? "\n" : "");
    put_visible(out, "%s %s: %s, driver %s\n", gpu->is_sub_device ? "Sub-device" : "Device",
                gpu->position.chars, gpu->properties.name,
                driver_name(driver_build(gpu->driver_version)).chars);
    if (limit)
        text_printf(out, "  Largest ordinary allocation (zeMemAllocDevice, malloc_device): %s\n",
                    EXACT_SIZE(limit));
    if (!survey->pages.small) {
        text_puts(out, "  This driver has no virtual memory, so the bug cannot occur.\n");
        return;
    }
    put_exposure(out, survey);
    text_printf(out, "\n  %14s %13s %11s  %s\n", "bytes", "size", "page size", "next legal size");
    for (const uint64_t *size = survey->sizes; size < survey->sizes + survey->size_count; size++) {
        const size_t page = pages_size_for(&survey->source, *size);
        const size_t legal = pages_legal_size(&survey->source, *size);
        text_printf(out, "  %14" PRIu64 " %13s %11s  %s%s\n", *size, SHORT_SIZE(*size),
                    page ? SHORT_SIZE(page) : "-", legal ? EXACT_SIZE(legal) : "none",
                    limit && *size > limit ? "; over the limit for ordinary allocations" : "");
    }
}

static void put_size_json(struct text *out, const struct page_source *source, uint64_t size)
{
    json_number(out, KEY(size), size);
    json_number(out, KEY(page_size), pages_size_for(source, size));
    json_optional_number(out, KEY(legal_size), pages_legal_size(source, size));
}

static void put_device_json(struct text *out, const struct survey *survey)
{
    const struct gpu *gpu = survey->gpu;
    const struct pages *pages = &survey->pages;
    json_open(out, NULL, '{');
    json_string(out, "name", gpu->properties.name);
    json_word(out, "position", gpu->position.chars);
    json_bool(out, "sub_device", gpu->is_sub_device);
    json_word(out, KEY(driver_version), VERSION_NAME(gpu->driver_version));
    json_word(out, "driver_release", driver_release(driver_build(gpu->driver_version)).chars);
    json_number(out, "driver_build", driver_build(gpu->driver_version));
    json_number(out, KEY(max_allocation), gpu->properties.maxMemAllocSize);
    json_bool(out, "virtual_memory", pages->small != 0);
    json_bool(out, "exposed", pages->large_from != 0);
    json_optional_number(out, "one_byte_page_size", pages->small);
    json_optional_number(out, "step_size", survey->steps_once ? pages->large_from : 0);
    json_optional_number(out, "step_page_size", pages->large);
    JSON_OBJECTS(out, "page_sizes", pages->small && i < survey->size_count,
                 put_size_json(out, &survey->source, survey->sizes[i]));
    json_close(out, '}');
}

static void survey_devices(struct survey *survey, bool as_json)
{
    struct gpu *gpus;
    const size_t count = level_zero_list(&gpus);
    struct text out = text_growing();
    text_puts(&out, as_json ? "{\"devices\":[" : "");
    for (struct gpu *gpu = gpus; gpu < gpus + count; gpu++) {
        survey->source = (struct page_source){ZE(zeVirtualMemQueryPageSize), .device = gpu->handle};
        const ze_result_t result = level_zero_context(gpu, &survey->source.context);
        if (result != ZE_RESULT_SUCCESS) {
            complain("device %s gives no context (%s), and is left out", gpu->position.chars,
                     RESULT_NAME(result));
            continue;
        }
        survey->gpu = gpu;
        learn_pages(survey);
        (as_json ? put_device_json : put_device)(&out, survey);
        ZE(zeContextDestroy)(survey->source.context);
    }
    if (!survey->gpu)
        give_up("no Level Zero device could be asked");
    text_puts(&out, as_json ? "]}\n" : "");
    write_output(&out, NULL);
}

static int probe(const struct arguments *arguments)
{
    const char *const *given = arguments->values;
    struct survey survey = {0};
    read_sizes(&survey,
               arguments->operands[0] ? (const char *const *)arguments->operands : usual_sizes);
    if (given[SIM] && *given[SIM])
        setenv(settings[SETTING_SIM].name, options_setting("--sim", SETTING_SIM, given[SIM]), 1);
    /* If the library is preloaded into us too, it must show the driver's own answers, and leave
     * nothing in a cluster's audit. */
    setenv(settings[SETTING_LOG].name, "/dev/null", given[SELF_TEST] != NULL);
    setenv(settings[SETTING_AUDIT].name, "/dev/null", 1);
    unsetenv(settings[SETTING_INDEX].name);
    setenv(settings[SETTING_FIX].name, fix_mode_name(FIX_OFF), 1);
    setenv(settings[SETTING_PRINT].name, setting_choice_name(SETTING_PRINT, DETAIL_NONE), 1);
    if (!given[SELF_TEST]) {
        (given[SIM] ? level_zero_open_simulator : level_zero_open_loader)();
        survey_devices(&survey, given[JSON] != NULL);
        return EXIT_SUCCESS;
    }
    if (given[JSON] || arguments->operands[0])
        give_up("--self-test takes neither --json nor sizes");
    if (given[SIM])
        setenv(ALT_DRIVERS_VARIABLE, installation_library(SIMULATOR_FILE), 1);
    return self_test();
}

const struct command probe_command = {
    .name = "probe",
    .summary = "Show each device's page sizes, and whether it is exposed to the bug",
    .operands = "[SIZE...]",
    .options =
        {[JSON] = {"json", 0, no_argument, NULL, "write JSON"},
         [SIM] = SIM_OPTION,
         [SELF_TEST] =
             {"self-test", 0, no_argument, NULL,
              "provoke the bug, try each fix, and check what zealign believes of the driver"}},
    .details = "A SIZE is like 191439360, 0x200000, 5M or '1.5 GiB'. Without any, it asks about\n"
               "sizes from 1 byte to 32 GiB. Exit status: 0, or 2 with no loader or no device;\n"
               "--self-test gives 1 unless the fit fix moved the right bytes on every device.\n",
    .run = probe};
