/* What the driver is told while it loads, and what came of it. */
#include "patch/switch.h"

#include <stdatomic.h>
#include <unistd.h>

#define SWITCH_KEY "AlignLocalMemoryVaTo2MB"

/* The driver tries each key with these, in this order. */
static const char *const prefixes[] = {"NEO_L0_", "NEO_", ""};

/* Of the latest driver that was loaded. */
static _Atomic(enum switch_state) obstacle = SWITCH_not_asked;
static atomic_bool was_offered, was_given;

#define MOST_RESTORED 4096
#define MOST_RESTORED_BYTES (UINT64_C(512) << 30)
static _Atomic uint64_t restored_count, restored_bytes;

static const char *value_of(getenv_function *environment, const char *key)
{
    const char *value = NULL;
    for (size_t i = 0; !value && i < COUNT_OF(prefixes); i++)
        value = environment(LABEL("%s%s", prefixes[i], key));
    return value;
}

static bool user_enables_keys(getenv_function *environment)
{
    const char *value = environment(DEBUG_KEYS_VARIABLE);
    return value && strtoll(value, NULL, 10) != 0;
}

static enum switch_state find_obstacle(getenv_function *environment)
{
    /* The driver reads such a file in place of the environment, and its keys would wake. */
    if (access("igdrcl.config", R_OK) == 0 || access("neo.config", R_OK) == 0)
        return SWITCH_config_file;
    /* A sleeping key with the value that we would give is no objection. */
    const char *own = value_of(environment, SWITCH_KEY);
    if (own && (strcmp(own, "0") != 0 || user_enables_keys(environment)))
        return SWITCH_key_is_set;
    /* Each is a debug key in some releases and a release variable in others, so it can neither be
     * hidden nor be shown. */
    const bool has_doubtful_key =
        value_of(environment, "MakeAllBuffersResident") || value_of(environment, "EnableLEO");
    return has_doubtful_key && !user_enables_keys(environment) ? SWITCH_doubtful_key
                                                               : SWITCH_AVAILABLE;
}

char *switch_begin(getenv_function *environment, bool is_wanted, bool calls_are_seen,
                   bool *is_reading)
{
    static char on[] = "1";
    const enum switch_state found = calls_are_seen ? find_obstacle(environment) : SWITCH_bypassed;
    obstacle = found;
    *is_reading = is_wanted && found == SWITCH_AVAILABLE;
    if (!*is_reading)
        return environment(DEBUG_KEYS_VARIABLE);
    was_offered = true;
    return on;
}

static const char *without_prefix(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return name;
}

char *switch_answer(getenv_function *environment, const char *name, bool *is_reading)
{
    static char off[] = "0";
    const char *key = without_prefix(name);
    /* Drivers that know no prefix are older than the large page, and have nothing to gain. */
    if (strcmp(key, SWITCH_KEY) == 0 && key != name) {
        was_given = true;
        return off;
    }
    /* Every debug key has a lower-case letter. So has one variable that every release reads. */
    const bool has_lower_case = strpbrk(key, "abcdefghijklmnopqrstuvwxyz") != NULL;
    if (has_lower_case && strcmp(key, "OverrideDefaultFP64Settings") != 0)
        return user_enables_keys(environment) ? environment(name) : NULL;
    if (starts_with(name, "NEO_") || starts_with(name, "ZE_") || has_lower_case)
        *is_reading = false;
    return environment(name);
}

bool switch_was_given(void)
{
    return was_given;
}

enum switch_state switch_state_of(const struct driver *driver, bool is_wanted,
                                  bool has_lost_large_page)
{
    if (was_given && has_lost_large_page)
        return SWITCH_TAKEN;
    if (obstacle != SWITCH_AVAILABLE)
        return obstacle;
    if (was_offered || !driver_has(driver, TWO_PAGE_SIZES))
        return SWITCH_ignored;
    return is_wanted ? SWITCH_too_late : SWITCH_AVAILABLE;
}

bool switch_restores_alignment(void)
{
    return was_given && restored_count < MOST_RESTORED && restored_bytes < MOST_RESTORED_BYTES;
}

size_t switch_alignment(const struct device_facts *device, size_t size, size_t alignment)
{
    /* The switch is about a card's own memory. */
    if (device->switch_state != SWITCH_TAKEN || device->is_integrated)
        return alignment;
    const size_t page = pages_as_released(device->restored, round_up(size, device->pages.small), 0);
    const bool is_valid = (alignment & (alignment - 1)) == 0;
    return is_valid ? max_u64(alignment, page) : alignment;
}

void switch_count_restored(size_t size)
{
    restored_count++;
    restored_bytes += size;
}
