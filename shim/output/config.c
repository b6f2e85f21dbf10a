/* Turns the settings into a configuration. */
#include "output/config.h"
#include "os/modules.h"
#include "output/indexes.h"

#include <sys/auxv.h>

/* One for each stage. The first stays empty: before that, nothing is printed or logged. */
static struct config configs[STAGE_COUNT];
_Atomic(const struct config *) config_in_force = &configs[STAGE_IDLE];

/* The settings as they were given, and the faults that were found on loading them. Those are kept,
 * since a process that never uses Level Zero must hear nothing from us. */
static struct {
    struct setting_values values;
    char simulator[PATH_MAX]; /* a copy that no other thread can change */
    struct text warnings;
    size_t length_on_loading;
    char warning_bytes[2048];
} given;

static void copy(char target[PATH_MAX], const char *value)
{
    memcpy(target, value, strlen(value) + 1);
}

const char *config_load(const char *library_path)
{
    given.warnings = text_over(given.warning_bytes, sizeof given.warning_bytes);
    settings_load(&given.values, library_path, &given.warnings);
    given.length_on_loading = given.warnings.length;
    copy(given.simulator, given.values.of[SETTING_SIM_DRIVER]);
    return given.simulator;
}

static void read_environment_again(void)
{
    char ignored[2];
    struct text repeated_warnings = text_over(ignored, sizeof ignored);
    settings_read_environment(&given.values, &repeated_warnings);
}

enum fix_mode config_wanted_fix(void)
{
    int mode = FIX_OFF;
    if (config_now()->stage == STAGE_CALLING)
        return config_now()->fix;
    read_environment_again();
    setting_parse(SETTING_FIX, given.values.of[SETTING_FIX], &mode);
    return (enum fix_mode)mode;
}

static int choose(enum setting_id id, int fallback)
{
    return settings_choose(&given.values, id, fallback, &given.warnings);
}

static enum fix_mode choose_fix(bool is_switched)
{
    const enum fix_mode mode = (enum fix_mode)choose(SETTING_FIX, FIX_OFF);
    if (mode == FIX_FIT || !is_switched)
        return mode;
    text_puts(&given.warnings, "zealign: warning: the driver was loaded under ZEALIGN_FIX=fit, "
                               "which cannot be undone; using fit\n");
    return FIX_FIT;
}

static void build(struct config *config, const struct config *earlier, enum stage stage,
                  bool is_switched)
{
    struct setting_values *values = &given.values;
    const bool names_a_log =
        *values->of[SETTING_LOG] || *values->of[SETTING_AUDIT] || *values->of[SETTING_INDEX];
    /* Addresses of a privileged program are not for whoever started it. */
    const bool is_discreet = names_a_log || getauxval(AT_SECURE);
    const enum watched watched = (enum watched)choose(SETTING_WATCH, WATCHED_ALL);
    /* Only a process that is about to log looks at the folders, which may be on a slow server. */
    const bool opens_log = stage >= STAGE_LOGGING;
    if (opens_log)
        settings_find_audit(values);
    const bool is_simulated = opens_log && *values->of[SETTING_AUDIT] &&
                              module_find_named(SIMULATOR_FILE, &(struct module){0});
    const bool has_outlived_run = opens_log && !*indexes_outermost(values->of[SETTING_INDEX]);

    config->stage = stage;
    copy(config->log, values->of[SETTING_LOG]);
    /* The simulator says nothing about the cluster's GPUs. */
    copy(config->audit, is_simulated ? "" : values->of[SETTING_AUDIT]);
    copy(config->index, has_outlived_run ? "" : values->of[SETTING_INDEX]);
    config->has_log = *config->log || *config->audit || *config->index;
    config->is_private = settings_choose_private(values, &given.warnings);
    config->logs_arguments = choose(SETTING_ARGUMENTS, false);
    config->print =
        (enum detail)choose(SETTING_PRINT, is_discreet ? DETAIL_FINDINGS : DETAIL_CALLS);
    /* A log that is only in a run's index is read once, for the summary, and then removed. */
    const bool is_for_summary = *config->index && !*config->log;
    config->record =
        (enum detail)choose(SETTING_RECORD, is_for_summary ? DETAIL_FINDINGS : DETAIL_CALLS);
    config->fix = choose_fix(is_switched);
    /* An account that missed some allocations, or some frees, would be wrong. */
    config->watched = earlier->stage == STAGE_IDLE ? watched : earlier->watched;
    const char *pool_is_off = getenv("UR_L0_DISABLE_USM_ALLOCATOR");
    config->sycl_has_pool = !pool_is_off || strcmp(pool_is_off, "1") != 0;
    config->warnings_hash = hash_string(0, given.warnings.data);
}

const struct text *config_renew(enum stage stage, bool is_switched)
{
    const struct config *earlier = config_now();
    /* A forked child goes through the stages again, but has its parent's objects and settings. */
    if (earlier->stage >= stage)
        return NULL;
    struct config *config = &configs[stage];
    text_cut(&given.warnings, given.length_on_loading);
    read_environment_again();
    build(config, earlier, stage, is_switched);
    config_in_force = config;
    return config->warnings_hash == earlier->warnings_hash ? NULL : &given.warnings;
}
