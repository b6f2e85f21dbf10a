/* The subcommands, their options, and how they complain. */
#pragma once

#include "contract/rules.h"
#include "contract/settings.h"
#include "report/memory.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_WITH_VALUE,     /* --name VALUE or --name=VALUE */
    OPTION_OPTIONAL_VALUE, /* --name or --name=VALUE */
};

struct option_spec {
    const char *name; /* with its dashes */
    const char *short_name;
    enum option_kind kind;
    const char *value_name;
    const char *help;
};

enum {
    MOST_OPTIONS = 8
};

struct arguments {
    /* In the order of the command's options: NULL if not given, "" if given without a value. */
    const char *values[MOST_OPTIONS];
    char **operands; /* ends with NULL */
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

extern const struct command run_command, report_command, probe_command;

/* Handles --help, and ends the program on a mistake. Reorders `words`. */
struct arguments options_parse(const struct command *command, char **words);

/* These end the program, naming the choices, when `word` is none of them. */
size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count);
const char *options_setting(const char *option, enum setting_id id, const char *word);
enum severity options_fail_on(const char *word);

#define FAIL_ON_OPTION                                                                             \
    {                                                                                              \
        "--fail-on", NULL, OPTION_WITH_VALUE, "SEVERITY",                                          \
            "the least severity that fails: error (default), warning, note"                        \
    }
#define SIM_OPTION                                                                                 \
    {                                                                                              \
        "--sim", NULL, OPTION_OPTIONAL_VALUE, "PROFILE",                                           \
            "use the simulator in place of a GPU; see ZEALIGN_SIM"                                 \
    }

void help_for_command(const struct command *command);
void help_for_all(const struct command *const *commands, size_t count);

/* One line on stderr, after "zealign: ". `give_up` then exits with STATUS_TROUBLE. */
void complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

/* Writes and frees `text`, to stdout if `path` is NULL; gives up if not all of it arrives. */
void deliver(struct text *text, const char *path);
