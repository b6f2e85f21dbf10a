/* The table of Intel's driver releases. */
#include "common/driver/releases.h"

#define BUILD_ZERO 0x01030000U

/* From the tags and the source of intel/compute-runtime. tests/drivers.txt has the five that have
 * been run. */
/* clang-format off */
#define AS_22_43 (BINDS_WHOLE_OBJECT | UNMAPS_FIRST_ONLY)
#define AS_23_43 (AS_22_43 | TWO_PAGE_SIZES | PASSES_CLEAR_PAGE_BIT)
#define AS_24_45 ((AS_23_43 & ~PASSES_CLEAR_PAGE_BIT) | RESERVES_CPU_PAGES)
#define AS_24_48 (AS_24_45 | HOST_MEMORY)
#define AS_25_31 (AS_24_48 | CHECKS_UNMAP_SIZE)
#define AS_26_01 (AS_25_31 | ACCESS_REMAPS)
#define AS_26_18 (AS_26_01 | READS_CREATE_CHAIN)
#define AS_26_27 ((AS_26_18 & ~(BINDS_WHOLE_OBJECT | UNMAPS_FIRST_ONLY)) | CHECKS_ADDRESSES)
static const struct driver drivers[] = {
    {24595, AS_22_43, true}, {27642, AS_23_43, true}, {31740, AS_24_45, true},
    {31907, AS_24_48, true}, {34666, AS_25_31, true}, {36711, AS_26_01, true},
    {38308, AS_26_18, true}, {39122, AS_26_27, true}};
static const struct driver unknown = {0, AS_26_27, false};

/* Releases after NEWEST_KNOWN_BUILD have only a name here: their source has not been read. */
static const struct release {
    uint32_t build;
    char name[6];
} releases[] = {
    {24595, "22.43"}, {25018, "22.49"}, {25242, "22.53"}, {25593, "23.05"}, {25812, "23.09"},
    {26032, "23.13"}, {26241, "23.17"}, {26516, "23.22"}, {26690, "23.26"}, {26918, "23.30"},
    {27191, "23.35"}, {27427, "23.39"}, {27642, "23.43"}, {27912, "23.48"}, {28202, "23.52"},
    {28454, "24.05"}, {28717, "24.09"}, {29138, "24.13"}, {29377, "24.17"}, {29735, "24.22"},
    {30049, "24.26"}, {30508, "24.31"}, {30872, "24.35"}, {31294, "24.39"}, {31740, "24.45"},
    {31907, "24.48"}, {32224, "24.52"}, {32567, "25.05"}, {32961, "25.09"}, {33276, "25.13"},
    {33578, "25.18"}, {33944, "25.22"}, {34303, "25.27"}, {34666, "25.31"}, {35096, "25.35"},
    {35563, "25.40"}, {36015, "25.44"}, {36300, "25.48"}, {36711, "26.01"}, {37020, "26.05"},
    {37435, "26.09"}, {37833, "26.14"}, {38308, "26.18"}, {38646, "26.22"}, {39122, "26.27"},
    {39395, "26.31"}, {39758, "26.35"}, {40196, "26.40"}, {40734, "26.44"}};
/* clang-format on */

#define NEWEST_RELEASE (releases + COUNT_OF(releases) - 1)
#define NEWEST_DRIVER (drivers + COUNT_OF(drivers) - 1)

uint32_t driver_build(uint32_t version)
{
    return version >> 24 == BUILD_ZERO >> 24 && version > BUILD_ZERO ? version - BUILD_ZERO : 0;
}

const struct driver *driver_for(uint32_t version)
{
    const uint32_t build = driver_build(version);
    if (build < releases[0].build || build > NEWEST_KNOWN_BUILD)
        return &unknown;
    const struct driver *driver = NEWEST_DRIVER;
    while (driver > drivers && driver->from_build > build)
        driver--;
    return driver;
}

const struct driver *driver_next(const struct driver *driver)
{
    return driver == &unknown || driver == NEWEST_DRIVER ? NULL : driver + 1;
}

struct label driver_release(uint32_t build)
{
    const struct release *next = releases;
    while (next < NEWEST_RELEASE && next->build < build)
        next++;
    if (build == 0 || build == next->build)
        return label_of("%s", build ? next->name : "unknown release");
    if (build > next->build || next == releases)
        return label_of("%s than %s", next == releases ? "older" : "newer", next->name);
    return label_of("between %s and %s", next[-1].name, next->name);
}

struct label driver_name(uint32_t build)
{
    return label_of(build ? "%s (build %u)" : "%s", driver_release(build).chars, build);
}
