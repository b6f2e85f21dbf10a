#include "sim/profile.h"

#include "common/contract/settings.h"

#include <dlfcn.h>
#include <stdio.h>

/* clang-format off */
/* tests/drivers.txt has what each really answers.
 *                                           build  bug    CPU    host   unmap  access ranges stale */
static const struct release release_24_35 = {30872, true,  false, false, false, false, false, false};
static const struct release release_25_18 = {33578, false, true,  true,  false, false, false, false};
static const struct release release_26_22 = {38646, false, true,  true,  true,  true,  false, true};
static const struct release release_26_27 = {39122, false, true,  true,  true,  true,  true,  false};

/* memory, largest allocation, own page from, id, sub-devices, cores, high addresses */
#define B60     24 * GIB,  24 * GIB,          0,       0xe211, 0, 20,  false
#define A770    16 * GIB,  4 * GIB - 8 * KIB, 0,       0x56a0, 0, 32,  false
#define MAX1550 128 * GIB, 128 * GIB,         8 * GIB, 0x0bd5, 2, 128, true

static const struct profile profiles[PROFILE_COUNT] = {
    [PROFILE_BMG]       = {"Simulated Arc Pro B60 (driver 26.27)", B60, false, &release_26_27},
    [PROFILE_BMG_26_22] = {"Simulated Arc Pro B60 (driver 26.22)", B60, false, &release_26_22},
    [PROFILE_BMG_2025]  = {"Simulated Arc Pro B60 (driver 25.18)", B60, false, &release_25_18},
    [PROFILE_DG2_2024]  = {"Simulated Arc A770 (driver 24.35)", A770, false, &release_24_35},
    [PROFILE_PVC]       = {"Simulated Max 1550 (driver 26.27)", MAX1550, false, &release_26_27},
    [PROFILE_PVC_25_18] = {"Simulated Max 1550 (driver 25.18)", MAX1550, false, &release_25_18},
    [PROFILE_WSL]       = {"Simulated Arc Pro B60 under WSL2 (driver 26.27; read from source, "
                           "never run)", B60, true, &release_26_27},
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
    const uint64_t rounded = round_up(size, LARGE_PAGE);
    const bool wastes_too_much = profile->limits_waste && rounded && rounded - size > rounded / 10;
    return size >= LARGE_PAGE && !wastes_too_much ? LARGE_PAGE : SMALL_PAGE;
}
