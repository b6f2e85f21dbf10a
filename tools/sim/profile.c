#include "sim/profile.h"

#include "contract/settings.h"

#include <dlfcn.h>
#include <stdio.h>

#define VERSION(major, minor, build) ((major) << 24 | (minor) << 16 | (build))

static const struct generation driver_24_39 = {.version = VERSION(1, 3, 31294),
                                               .bad_map_size =
                                                   ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                                               .second_map = SECOND_MAP_PASSES};

static const struct generation driver_25_18 = {.version = VERSION(1, 3, 33578),
                                               .reserves_cpu_pages = true,
                                               .has_host_memory = true,
                                               .bad_map_size =
                                                   ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                                               .second_map = SECOND_MAP_LOSES_DEVICE};

static const struct generation driver_26_27 = {.version = VERSION(1, 3, 39122),
                                               .reserves_cpu_pages = true,
                                               .has_host_memory = true,
                                               .checks_ranges = true,
                                               .bad_map_size = ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
                                               .second_map = SECOND_MAP_REFUSED};

/* clang-format off */
static const struct profile profiles[PROFILE_COUNT] = {
    /*                    name, id, sub-devices, cores, high addresses, memory, pages, driver */
    [PROFILE_BMG]      = {"Simulated Arc Pro B60 (driver 26.27)", 0xe211, 0, 20, false, 24 * GIB,
                          64 * KIB, 2 * MIB, 0, &driver_26_27},
    [PROFILE_BMG_2025] = {"Simulated Arc Pro B60 (driver 25.18)", 0xe211, 0, 20, false, 24 * GIB,
                          64 * KIB, 2 * MIB, 0, &driver_25_18},
    [PROFILE_DG2_2024] = {"Simulated Arc A770 (driver 24.39)", 0x56a0, 0, 32, false, 16 * GIB,
                          64 * KIB, 2 * MIB, 0, &driver_24_39},
    [PROFILE_PVC]      = {"Simulated Max 1550 (driver 26.27)", 0x0bd5, 2, 128, true, 128 * GIB,
                          64 * KIB, 2 * MIB, 8 * GIB, &driver_26_27},
};
/* clang-format on */

const struct profile *profile = &profiles[PROFILE_BMG];

void profile_select(void)
{
    static struct setting_values values;
    char bytes[1024];
    struct text warnings = text_over(bytes, sizeof bytes);
    Dl_info self;
    settings_load(&values, dladdr(profiles, &self) ? self.dli_fname : "", &warnings);

    text_cut(&warnings, 0); /* the file's other faults are the library's to report */
    profile = &profiles[settings_choose(&values, SETTING_SIM, PROFILE_BMG, &warnings)];
    (void)fputs(warnings.data, stderr);
}

size_t profile_page_size(size_t size)
{
    if (profile->own_page_from && size >= profile->own_page_from && (size & (size - 1)) == 0)
        return size;
    return size >= profile->large_page ? profile->large_page : profile->small_page;
}
