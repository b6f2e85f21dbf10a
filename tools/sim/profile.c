/* The cards and releases that can be simulated. */
#include "sim/profile.h"
#include "common/base/escape.h"
#include "common/base/size_word.h"
#include "common/contract/settings.h"
#include "sim/debug_keys.h"
#include "sim/later_api.h"

#include <dlfcn.h>
#include <stdio.h>

/* clang-format off */
/* tests/drivers.txt has what the first four really answer. */
#define AS_25_18 (RESERVES_CPU_PAGES | HAS_HOST_MEMORY)
#define AS_25_31 (AS_25_18 | CHECKS_UNMAP_SIZE | MAPS_HAVE_A_TYPE)
static const struct release release_24_35 = {30872, 5, ROUNDING_BUG};
static const struct release release_25_18 = {33578, 6, AS_25_18};
static const struct release release_26_22 = {38646, 15, AS_25_31 | REBINDS_ON_ACCESS |
                                                        SURVIVES_STALE_UNMAP};
static const struct release release_26_27 = {39122, 15, AS_25_31 | REBINDS_ON_ACCESS |
                                                        CHECKS_RANGES};
/* Intel's source after 26.31, under a build number that no release has. */
static const struct release release_next = {65000, 15, AS_25_31 | CHECKS_RANGES |
    SURVIVES_STALE_UNMAP | SETS_ACCESS_IN_PLACE | MAPS_MANY_TIMES | UNDOES_FAILED_MAP};

static const struct card b60 = {
    .memory = 24 * GIB, .largest_allocation = UINT64_MAX, .device_id = 0xe211,
    .ip_version = 0x05004000, .tiles = 1, .cores_in_tile = 20, .units_in_core = 8,
    .least_sub_group = 16, .local_memory = 128 * KIB, .copy_engine_pattern = 1,
    .updates = MUTABLE_ALL, .has_doubles = true, .has_host_atomics = true,
    .tells_whole_size = true};
static const struct card a770 = {
    .memory = 16 * GIB, .largest_allocation = 4 * GIB - 8 * KIB, .device_id = 0x56a0,
    .ip_version = 0x030dc008, .tiles = 1, .cores_in_tile = 32, .units_in_core = 16,
    .least_sub_group = 8, .local_memory = 64 * KIB, .copy_engine_pattern = 16,
    .updates = MUTABLE_ALL & ~(MUTABLE_ARGUMENTS | MUTABLE_KERNEL)};
static const struct card max1550 = {
    .memory = 128 * GIB, .largest_allocation = UINT64_MAX, .own_page_from = 8 * GIB,
    .device_id = 0x0bd5, .ip_version = 0x030f0007, .tiles = 2, .cores_in_tile = 64,
    .units_in_core = 8, .least_sub_group = 16, .local_memory = 128 * KIB, .copy_engine_pattern = 1,
    .updates = MUTABLE_ALL, .has_doubles = true, .tells_whole_size = true,
    .has_high_addresses = true};

static const struct profile profiles[PROFILE_COUNT] = {
    [PROFILE_BMG]       = {"Simulated Arc Pro B60 (driver 26.27)", &b60, false, &release_26_27},
    [PROFILE_BMG_26_22] = {"Simulated Arc Pro B60 (driver 26.22)", &b60, false, &release_26_22},
    [PROFILE_BMG_2025]  = {"Simulated Arc Pro B60 (driver 25.18)", &b60, false, &release_25_18},
    [PROFILE_DG2_2024]  = {"Simulated Arc A770 (driver 24.35)", &a770, false, &release_24_35},
    [PROFILE_PVC]       = {"Simulated Max 1550 (driver 26.27)", &max1550, false, &release_26_27},
    [PROFILE_PVC_25_18] = {"Simulated Max 1550 (driver 25.18)", &max1550, false, &release_25_18},
    [PROFILE_WSL]       = {"Simulated Arc Pro B60 under WSL2 (driver 26.27; read from source, "
                           "never run)", &b60, true, &release_26_27},
    [PROFILE_BMG_NEXT]  = {"Simulated Arc Pro B60 (Intel's source after 26.31; never run)", &b60,
                           false, &release_next},
};
/* clang-format on */

const struct profile *profile = &profiles[PROFILE_BMG];
bool profile_runs_kernels;
uint32_t profile_cards;
uint64_t profile_card_memory;
const char *profile_indexes, *profile_installation;

static void warn_of(enum setting_id id, const char *word, const char *fault, const char *fallback,
                    struct text *warnings)
{
    text_printf(warnings, "zealign: warning: %s=", settings[id].name);
    escape_visible(warnings, word);
    text_printf(warnings, ": %s; using %s\n", fault, fallback);
}

static uint32_t choose_cards(const char *word, struct text *warnings)
{
    char *rest;
    const unsigned long count = strtoul(word, &rest, 10);
    if (!*rest && count >= 1 && count <= MOST_CARDS)
        return (uint32_t)count;
    if (*word)
        warn_of(SETTING_SIM_CARDS, word, LABEL("it is not a number from 1 to %d", MOST_CARDS), "1",
                warnings);
    return 1;
}

/* The least leaves room for a runtime's own buffers, and catches a size that lacks its unit. */
static uint64_t choose_memory(const char *word, struct text *warnings)
{
    uint64_t size = profile->card->memory;
    const char *fault = *word ? size_word_parse(word, &size) : NULL;
    if (!fault && (size < 16 * MIB || size > 16384 * GIB))
        fault = "it is not from 16M to 16T";
    if (fault)
        warn_of(SETTING_SIM_MEMORY, word, fault, LABEL("%" PRIu64 "G", profile->card->memory / GIB),
                warnings);
    return fault ? profile->card->memory : size;
}

void profile_select(void)
{
    static struct setting_values values;
    char bytes[1024];
    struct text warnings = text_over(bytes, sizeof bytes);
    Dl_info self;
    settings_load(&values, dladdr(profiles, &self) ? self.dli_fname : "", &warnings);

    text_cut(&warnings, 0); /* the file's other faults are the library's to report */
    profile = &profiles[settings_choose(&values, SETTING_SIM, PROFILE_BMG, &warnings)];
    profile_runs_kernels = settings_choose(&values, SETTING_SIM_KERNELS, true, &warnings);
    profile_cards = choose_cards(values.of[SETTING_SIM_CARDS], &warnings);
    profile_card_memory = choose_memory(values.of[SETTING_SIM_MEMORY], &warnings);
    profile_indexes = values.of[SETTING_INDEX];
    profile_installation = values.of[SETTING_SIM_HOME];
    (void)fputs(warnings.data, stderr);
}

size_t profile_page_size(size_t size)
{
    const size_t own_page_from = profile->card->own_page_from;
    if (own_page_from && size >= own_page_from && (size & (size - 1)) == 0)
        return size;
    if (debug_keys_drop_large_page())
        return SMALL_PAGE;
    const uint64_t rounded = round_up(size, LARGE_PAGE);
    const bool wastes_too_much = profile->is_wsl && rounded && rounded - size > rounded / 10;
    return size >= LARGE_PAGE && !wastes_too_much ? LARGE_PAGE : SMALL_PAGE;
}
