/* A subcommand as data, from which its parsing and its help follow. */
#pragma once

#include "analysis/suppressions.h"

#include <getopt.h>

struct option_spec {
    const char *name;
    char letter; /* of its short form, which takes a value; or 0 */
    int has_arg; /* as for getopt_long */
    const char *value_name;
    const char *help;
};

#define MOST_OPTIONS 8

struct arguments {
    /* In the order of the command's options: NULL if not given, "" if given without a value. */
    const char *values[MOST_OPTIONS];
    char **operands;                  /* ends with NULL */
    struct suppressions suppressions; /* of every --suppress */
};

struct command {
    const char *name, *summary, *operands, *details;
    bool first_operand_ends_options;
    struct option_spec options[MOST_OPTIONS];
    int (*run)(const struct arguments *arguments);
};

/* clang-format off */
#define FAIL_ON_OPTION {"fail-on", 0, required_argument, "SEVERITY",                               \
                        "the least severity that fails: error (default), warning, note"}
#define SUPPRESS_OPTION {"suppress", 0, required_argument, "FILE",                                 \
                         "set aside the findings that match its RULE:PATTERN lines"}
#define MAX_MEMORY_OPTION {"max-memory", 0, required_argument, "SIZE",                             \
                           "fail if a card's peak is above this, as in 20G"}
#define SIM_OPTION {"sim", 0, optional_argument, "PROFILE",                                        \
                    "use the simulator in place of a GPU; see ZEALIGN_SIM"}
/* clang-format on */
