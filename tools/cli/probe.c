/* `zealign probe`: each device's page sizes, as text or JSON. */
#include "cli/cli.h"

#include <ctype.h>

enum {
    JSON,
    SIM,
    SELF_TEST
};

static const char *const usual_sizes[] = {"1",    "4K", "64K", "1M", "2M",  "4M",  "16M", "64M",
                                          "256M", "1G", "4G",  "8G", "16G", "32G", NULL};

static uint64_t *read_sizes(const char *const *words, size_t *count)
{
    uint64_t *sizes = NULL;
    for (*count = 0; *words; words++) {
        /* Without quotes, `1.5 GiB` arrives as two words. */
        const bool unit_follows = words[1] && isalpha((unsigned char)words[1][0]);
        AUTO_FREE char *word =
            unit_follows ? must_format("%s %s", words[0], words[1]) : must_copy(words[0]);
        words += unit_follows;
        sizes = must_extend(sizes, *count, sizeof *sizes);
        const char *fault = size_word_parse(word, &sizes[(*count)++]);
        if (fault)
            give_up("'%s' is not a size: %s", word, fault);
    }
    return sizes;
}

static void put_exposure(struct text *out, const struct surveyed_device *device)
{
    text_printf(out, "  Page size for 1 byte, which SYCL's get_mem_granularity hands out: %s\n",
                SHORT_SIZE(device->pages.small));
    if (!device->pages.step) {
        text_puts(out, "  Not exposed to the bug: the page size does not step up.\n");
        return;
    }
    if (device->steps_once)
        text_printf(out, "  The page size steps up to %s at %s.\n", SHORT_SIZE(device->pages.large),
                    EXACT_SIZE(device->pages.step));
    else
        text_printf(out,
                    "  The page size changes at many sizes, first to %s; ask about each size.\n",
                    SHORT_SIZE(device->pages.large));
    text_printf(out,
                "  EXPOSED to the bug: a large size that is rounded only to %s can be refused.\n",
                SHORT_SIZE(device->pages.small));
}

static void put_device(struct text *out, const struct surveyed_device *device, size_t size_count)
{
    text_printf(out, "%s%s %s: ", out->length ? "\n" : "",
                device->is_sub_device ? "Sub-device" : "Device", device->position);
    escape_visible(out, device->name);
    text_puts(out, ", driver ");
    text_puts(out, driver_name(driver_build(device->driver_version)).chars);
    text_putc(out, '\n');
    if (device->max_allocation)
        text_printf(out, "  Largest ordinary allocation (zeMemAllocDevice, malloc_device): %s\n",
                    EXACT_SIZE(device->max_allocation));
    if (!device->pages.small) {
        text_puts(out, "  This driver has no virtual memory, so the bug cannot occur.\n");
        return;
    }
    put_exposure(out, device);
    text_printf(out, "\n  %14s %13s %11s  %s\n", "bytes", "size", "page size", "next legal size");
    for (const struct size_answer *answer = device->answers; answer < device->answers + size_count;
         answer++)
        text_printf(out, "  %14" PRIu64 " %13s %11s  %s%s\n", answer->size,
                    SHORT_SIZE(answer->size),
                    answer->page_size ? SHORT_SIZE(answer->page_size) : "-",
                    answer->legal_size ? EXACT_SIZE(answer->legal_size) : "none",
                    device->max_allocation && answer->size > device->max_allocation
                        ? "; over the limit for ordinary allocations"
                        : "");
}

static void put_device_json(struct text *out, const struct surveyed_device *device,
                            size_t size_count)
{
    json_open(out, NULL, '{');
    json_string(out, "name", device->name);
    json_word(out, "position", device->position);
    json_bool(out, "sub_device", device->is_sub_device);
    json_word(out, KEY(driver_version), VERSION_NAME(device->driver_version));
    json_word(out, "driver_release", driver_release(driver_build(device->driver_version)).chars);
    json_number(out, "driver_build", driver_build(device->driver_version));
    json_number(out, KEY(max_allocation), device->max_allocation);
    json_bool(out, "virtual_memory", device->pages.small != 0);
    json_bool(out, "exposed", device->pages.step != 0);
    json_optional_number(out, "one_byte_page_size", device->pages.small);
    json_optional_number(out, "step_size", device->steps_once ? device->pages.step : 0);
    json_optional_number(out, "step_page_size", device->pages.large);
    json_open(out, "page_sizes", '[');
    for (size_t i = 0; i < size_count && device->pages.small; i++) {
        json_open(out, NULL, '{');
        json_number(out, KEY(size), device->answers[i].size);
        json_number(out, KEY(page_size), device->answers[i].page_size);
        json_optional_number(out, KEY(legal_size), device->answers[i].legal_size);
        json_close(out, '}');
    }
    text_puts(out, "]}");
}

static int run_self_test(const struct arguments *arguments)
{
    if (arguments->values[JSON] || arguments->operands[0])
        give_up("--self-test takes neither --json nor sizes");
    AUTO_FREE char *simulator =
        arguments->values[SIM] ? installation_library(SIMULATOR_FILE) : NULL;
    if (simulator)
        setenv(ALT_DRIVERS_VARIABLE, simulator, 1);
    return self_test();
}

static int probe(const struct arguments *arguments)
{
    struct survey survey = {0};
    AUTO_FREE uint64_t *sizes =
        read_sizes(arguments->operands[0] ? (const char *const *)arguments->operands : usual_sizes,
                   &survey.size_count);
    survey.sizes = sizes;
    survey.simulates = arguments->values[SIM] != NULL;
    if (survey.simulates && *arguments->values[SIM])
        setenv(settings[SETTING_SIM].name,
               options_setting("--sim", SETTING_SIM, arguments->values[SIM]), 1);
    /* If the library is preloaded into us too, it must show the driver's own answers, and leave
     * nothing in a site's audit. */
    setenv(settings[SETTING_LOG].name, "/dev/null", arguments->values[SELF_TEST] != NULL);
    unsetenv(settings[SETTING_INDEX].name);
    setenv(settings[SETTING_FIX].name, fix_mode_name(FIX_OFF), 1);
    setenv(settings[SETTING_PRINT].name, setting_choice_name(SETTING_PRINT, DETAIL_NONE), 1);
    if (arguments->values[SELF_TEST]) {
        return run_self_test(arguments);
    }
    survey_devices(&survey);

    struct text out = text_growing();
    const bool as_json = arguments->values[JSON] != NULL;
    text_puts(&out, as_json ? "{\"devices\":[" : "");
    for (size_t i = 0; i < survey.device_count; i++)
        (as_json ? put_device_json : put_device)(&out, &survey.devices[i], survey.size_count);
    text_puts(&out, as_json ? "]}\n" : "");
    write_output(&out, NULL);
    survey_free(&survey);
    return EXIT_SUCCESS;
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
