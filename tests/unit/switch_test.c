/* What the driver is told while it loads. */
#include "patch/switch.h"
#include "unit.h"

static const char *const *variables; /* names and values in turn, up to a NULL */

static char *environment(const char *name)
{
    for (const char *const *pair = variables; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return (char *)(uintptr_t)pair[1];
    return NULL;
}

static bool is_reading;

#define LOAD(is_wanted, ...)                                                                       \
    (variables = (const char *const[]){__VA_ARGS__, NULL},                                         \
     switch_begin(environment, is_wanted, true, &is_reading))

static char *ask(const char *name)
{
    assert_true(is_reading);
    return switch_answer(environment, name, &is_reading);
}

static enum switch_state state_if(bool has_lost_large_page)
{
    return switch_state_of(driver_for(0x01030000 + 39122), true, has_lost_large_page);
}

TEST(the_driver_gets_the_switch_and_no_forgotten_key)
{
    assert_string_equal(LOAD(true, "NEO_OverrideDeviceName", "x", "OverrideDefaultFP64Settings",
                             "1", "NEOReadDebugKeys", "0"),
                        "1");
    assert_null(ask("NEO_OverrideDeviceName"));
    assert_string_equal(ask("NEO_L0_AlignLocalMemoryVaTo2MB"), "0");
    assert_string_equal(ask("OverrideDefaultFP64Settings"), "1");
    assert_false(is_reading);
    assert_int_equal(state_if(true), SWITCH_TAKEN);
    assert_int_equal(state_if(false), SWITCH_ignored);
}

TEST(keys_that_the_user_has_enabled_stay_awake)
{
    assert_string_equal(LOAD(true, "NEOReadDebugKeys", "1", "EnableLEO", "0"), "1");
    assert_string_equal(ask("EnableLEO"), "0");
    assert_null(ask("MALLOC_CONF")); /* from an allocator, on the driver's behalf */
    assert_null(ask("NEO_L0_ZE_AFFINITY_MASK"));
    assert_false(is_reading);
}

TEST(the_switch_is_left_alone_where_it_is_not_wanted_or_not_safe)
{
    assert_null(LOAD(false, "HOME", "/"));
    assert_false(is_reading);
    assert_null(LOAD(true, "NEO_AlignLocalMemoryVaTo2MB", "1"));
    assert_false(is_reading);
    assert_int_equal(state_if(false), SWITCH_key_is_set);
    assert_null(LOAD(true, "MakeAllBuffersResident", "1"));
    assert_int_equal(state_if(false), SWITCH_doubtful_key);
}

TEST(a_large_allocation_gets_its_alignment_back)
{
    struct device_facts device = {
        .switch_state = SWITCH_TAKEN, .pages.small = 64 * KIB, .restored = LARGE_PAGES_OF_LINUX};
    assert_int_equal(switch_alignment(&device, 2 * MIB - 64 * KIB, 64), 64);
    assert_int_equal(switch_alignment(&device, 2 * MIB - 1, 0), 2 * MIB);
    assert_int_equal(switch_alignment(&device, 5 * MIB, 4 * MIB), 4 * MIB);
    assert_int_equal(switch_alignment(&device, 5 * MIB, 3), 3); /* which the driver refuses */
    device.is_integrated = true;
    assert_int_equal(switch_alignment(&device, 5 * MIB, 0), 0);
}
