/* The subcommands and their options. */
#pragma once

#include "analysis/suppressions.h"
#include "base/output.h"
#include "common/contract/rules.h"
#include "common/contract/settings.h"

#include <getopt.h>

struct option_spec {
    const char *name;
    char letter; /* of its short form, which takes a value; or 0 */
    int has_arg; /* as for getopt_long */
    const char *value_name;
    const char *help;
};

enum {
    MOST_OPTIONS = 8
};

struct arguments {
    /* In the order of the command's options: NULL if not given, "" if given without a value. */
    const char *values[MOST_OPTIONS];
    char **operands;                  /* ends with NULL; to be freed */
    struct suppressions suppressions; /* of every --suppress */
};

struct command {
    const char *name;
    const char *summary;
    const char *operands;
    bool first_operand_ends_options;
    struct option_spec options[MOST_OPTIONS];
    const char *details;
    int (*run)(const struct arguments *arguments);
};

extern const struct command run_command, try_command, report_command, probe_command;

/* Handles --help, and ends the program on a mistake. `words` starts with the command's name. */
struct arguments options_parse(const struct command *command, int count, char **words);

/* These end the program, naming the choices, when `word` is none of them. */
size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count);
const char *options_setting(const char *option, enum setting_id id, const char *word);
enum severity options_fail_on(const char *word);

#define FAIL_ON_OPTION                                                                             \
    {                                                                                              \
        "fail-on", 0, required_argument, "SEVERITY",                                               \
            "the least severity that fails: error (default), warning, note"                        \
    }
#define SUPPRESS_OPTION                                                                            \
    {                                                                                              \
        "suppress", 0, required_argument, "FILE",                                                  \
            "set aside the findings that match its RULE:PATTERN lines"                             \
    }
#define SIM_OPTION                                                                                 \
    {                                                                                              \
        "sim", 0, optional_argument, "PROFILE",                                                    \
            "use the simulator in place of a GPU; see ZEALIGN_SIM"                                 \
    }

void help_for_command(const struct command *command);
void help_for_all(const struct command *const *commands, size_t count);
