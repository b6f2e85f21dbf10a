/* The cards and releases that can be simulated. */
#include "sim/profile.h"
#include "common/contract/settings.h"
#include "sim/debug_keys.h"

#include <dlfcn.h>
#include <stdio.h>

/* clang-format off */
/* tests/drivers.txt has what the first four really answer. */
#define AS_25_18 (RESERVES_CPU_PAGES | HAS_HOST_MEMORY)
#define AS_25_31 (AS_25_18 | CHECKS_UNMAP_SIZE | MAPS_HAVE_A_TYPE)
static const struct release release_24_35 = {30872, ROUNDING_BUG};
static const struct release release_25_18 = {33578, AS_25_18};
static const struct release release_26_22 = {38646, AS_25_31 | REBINDS_ON_ACCESS |
                                                    SURVIVES_STALE_UNMAP};
static const struct release release_26_27 = {39122, AS_25_31 | REBINDS_ON_ACCESS | CHECKS_RANGES};
/* Intel's source after 26.31, under a build number that no release has. */
static const struct release release_next = {65000, AS_25_31 | CHECKS_RANGES | SURVIVES_STALE_UNMAP |
                                    SETS_ACCESS_IN_PLACE | MAPS_MANY_TIMES | UNDOES_FAILED_MAP};

/* memory, largest allocation, own page from, id, IP version, sub-devices, cores, high addresses */
#define B60     24 * GIB,  24 * GIB,          0,       0xe211, 0x05004000, 0, 20,  false
#define A770    16 * GIB,  4 * GIB - 8 * KIB, 0,       0x56a0, 0x030dc008, 0, 32,  false
#define MAX1550 128 * GIB, 128 * GIB,         8 * GIB, 0x0bd5, 0x030f0007, 2, 128, true

static const struct profile profiles[PROFILE_COUNT] = {
    [PROFILE_BMG]       = {"Simulated Arc Pro B60 (driver 26.27)", B60, false, &release_26_27},
    [PROFILE_BMG_26_22] = {"Simulated Arc Pro B60 (driver 26.22)", B60, false, &release_26_22},
    [PROFILE_BMG_2025]  = {"Simulated Arc Pro B60 (driver 25.18)", B60, false, &release_25_18},
    [PROFILE_DG2_2024]  = {"Simulated Arc A770 (driver 24.35)", A770, false, &release_24_35},
    [PROFILE_PVC]       = {"Simulated Max 1550 (driver 26.27)", MAX1550, false, &release_26_27},
    [PROFILE_PVC_25_18] = {"Simulated Max 1550 (driver 25.18)", MAX1550, false, &release_25_18},
    [PROFILE_WSL]       = {"Simulated Arc Pro B60 under WSL2 (driver 26.27; read from source, "
                           "never run)", B60, true, &release_26_27},
    [PROFILE_BMG_NEXT]  = {"Simulated Arc Pro B60 (Intel's source after 26.31; never run)", B60,
                           false, &release_next},
};
/* clang-format on */

const struct profile *profile = &profiles[PROFILE_BMG];
bool profile_runs_kernels;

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
    (void)fputs(warnings.data, stderr);
}

size_t profile_page_size(size_t size)
{
    if (profile->own_page_from && size >= profile->own_page_from && (size & (size - 1)) == 0)
        return size;
    if (debug_keys_drop_large_page())
        return SMALL_PAGE;
    const uint64_t rounded = round_up(size, LARGE_PAGE);
    const bool wastes_too_much = profile->is_wsl && rounded && rounded - size > rounded / 10;
    return size >= LARGE_PAGE && !wastes_too_much ? LARGE_PAGE : SMALL_PAGE;
}
