/* Every setting, the release's number, and the names by which zealign's parts find each other. */
#pragma once

#include "common/base/text.h"

#define ZEALIGN_VERSION "3.0.0"
#define LIBRARY_FILE "libzealign.so"
#define SIMULATOR_FILE "libzealign_sim.so"
#define SETTINGS_FILE "zealign.conf"
#define TEST_VARIABLE "ZEALIGN_TEST" /* read at each finding, so it is no setting */
#define LOADER_FILE "libze_loader.so.1"

/* The loader's variable that names the drivers to use in place of the installed ones. */
#define ALT_DRIVERS_VARIABLE "ZE_ENABLE_ALT_DRIVERS"

enum setting_id {
    SETTING_PRINT,
    SETTING_LOG,
    SETTING_RECORD,
    SETTING_FIX,
    SETTING_WATCH,
    SETTING_PRIVATE,
    SETTING_ARGUMENTS,
    SETTING_SIM,
    SETTING_SIM_KERNELS,
    SETTING_SIM_CARDS,
    SETTING_SIM_MEMORY,
    SETTING_SIM_DRIVER,
    SETTING_SIM_HOME,
    SETTING_INDEX,
    SETTING_AUDIT,
    SETTING_COUNT
};

/* Of ZEALIGN_PRINT and ZEALIGN_RECORD. */
enum detail {
    DETAIL_CALLS,
    DETAIL_FINDINGS,
    DETAIL_NONE
};

enum fix_mode {
    FIX_OFF = 0,
    FIX_QUERY = 1,
    FIX_GROW = 2,
    FIX_AUTO = FIX_QUERY | FIX_GROW,
    FIX_FIT = FIX_GROW | 4 /* it throws the driver's switch, and grows what is still refused */
};

/* Of ZEALIGN_WATCH. */
enum watched {
    WATCHED_ALL,
    WATCHED_VIRTUAL /* ordinary allocations go straight through */
};

enum sim_profile {
    PROFILE_BMG,
    PROFILE_BMG_2025,
    PROFILE_DG2_2024,
    PROFILE_PVC,
    PROFILE_BMG_26_22,
    PROFILE_PVC_25_18,
    PROFILE_WSL,
    PROFILE_BMG_NEXT,
    PROFILE_COUNT
};

struct setting_choice {
    const char *name;
    int value; /* later choices with the same value are aliases */
};

struct setting {
    const char *name;
    const struct setting_choice *choices; /* ends with a NULL name; NULL for a path or a number */
    const char *help;
};

extern const struct setting settings[SETTING_COUNT];

/* As given, less surrounding spaces; empty when not set. */
struct setting_values {
    char of[SETTING_COUNT][PATH_MAX];
    char log_in_file[PATH_MAX]; /* whatever the environment says */
    bool is_private_in_file;
};

enum settings_author {
    WRITTEN_BY_USER,
    WRITTEN_BY_RUN /* which writes no comments, and quotes paths that may hold anything */
};

/* Each of these appends a line to `warnings` for whatever it cannot use. */

/* Reads the settings of the run that `library` is tagged with, or else the file beside it; then the
 * environment. Nothing, under setuid. */
void settings_load(struct setting_values *values, const char *library, struct text *warnings);
void settings_read_environment(struct setting_values *values, struct text *warnings);
void settings_read_text(struct setting_values *values, char *content, const char *path,
                        enum settings_author author, struct text *warnings);
int settings_choose(const struct setting_values *values, enum setting_id id, int fallback,
                    struct text *warnings);
bool settings_is_on(const struct setting_values *values, enum setting_id id); /* not if mistyped */

bool setting_parse(enum setting_id id, const char *word, int *value);
const char *setting_choice_name(enum setting_id id, int value);
void setting_list_choices(enum setting_id id, struct text *text);

static inline const char *fix_mode_name(enum fix_mode mode)
{
    return setting_choice_name(SETTING_FIX, (int)mode);
}

/* A mistyped value errs on the side of privacy. */
bool settings_choose_private(const struct setting_values *values, struct text *warnings);

/* A private log that the settings file puts in a folder of other users is a cluster's audit, which
 * every process writes to beside its own log. This moves it from SETTING_LOG to SETTING_AUDIT. It
 * looks at that folder, so it is for a process that is about to log. */
void settings_find_audit(struct setting_values *values);

/* Unified Runtime's switch, which binds SYCL's calls past any preload. */
#define DEEP_BIND_VARIABLE "UR_ADAPTERS_DEEP_BIND"
bool deep_binding_is_on(void);
