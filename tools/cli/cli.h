/* The subcommands and their options. */
#pragma once

#include "format/formats.h"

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

extern const struct command run_command, try_command, report_command, probe_command;

/* Handles --help, and ends the program on a mistake. `words` starts with the command's name. */
struct arguments options_parse(const struct command *command, int count, char **words);

/* These end the program, naming the choices, when `word` is none of them. */
size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count);
const char *options_setting(const char *option, enum setting_id id, const char *word);
enum severity options_fail_on(const char *word);

/* clang-format off */
#define FAIL_ON_OPTION {"fail-on", 0, required_argument, "SEVERITY",                               \
                        "the least severity that fails: error (default), warning, note"}
#define SUPPRESS_OPTION {"suppress", 0, required_argument, "FILE",                                 \
                         "set aside the findings that match its RULE:PATTERN lines"}
#define SIM_OPTION {"sim", 0, optional_argument, "PROFILE",                                        \
                    "use the simulator in place of a GPU; see ZEALIGN_SIM"}
/* clang-format on */

void help_for_command(const struct command *command);
void help_for_all(const struct command *const *commands, size_t count);

/* installation.c */

/* An absolute path, to be freed. Gives up if the library is not there. */
char *installation_library(const char *file);

/* The loader that `make` unpacked for a system without one; NULL if there is none. */
char *installation_unpacked_loader(void);

/* environment.c */

/* Starts from the settings that the library would have had here. */
void environment_load(void);

extern struct setting_values chosen; /* for the command */
void environment_set(enum setting_id id, const char *value);

/* Gives up unless logs can be written there. */
void environment_log_to(const char *directory);

/* Makes a scratch directory, and exports the settings. Returns the directory in which every process
 * will link to its log, to be freed; without another place, the logs go there too. */
char *environment_apply(bool simulates);

/* scratch.c */

/* Removed again by scratch_remove, or when the program exits. */
const char *scratch_create(void);
void scratch_remove(void);

/* Unless `signal` is 0: says the message, removes the directory, and dies of that signal. */
void scratch_stop_on(int signal, const char *message);

/* Links to `target` from the directory; returns the link's path, to be freed. */
char *scratch_link(const char *target, const char *name);

/* A new file in the directory, for reading and writing. */
FILE *scratch_open(const char *name);

void scratch_write_settings(void);

/* run_summary.c */

/* Reads the logs that are linked from `index`, and concludes the report. */
void run_read(struct report *report, const char *index, const struct suppressions *suppressions);

/* Sums up on stderr. With `program`, it also looks there for why no calls were seen. */
void run_summarise(const struct report *report, const char *program, int wait_status,
                   bool simulates);

/* Says on stderr what is missing from the logs. */
void complain_of_gaps(const struct report *report);

/* child.c */

/* For a command that is not to have this process's own streams. */
struct child_streams {
    bool keeps_input; /* else it has none */
    int output;       /* for both of its outputs */
    unsigned seconds; /* after which it is stopped, with all that it has started; 0 for never */
    bool was_stopped; /* set if that happened */
};

/* Blocks the signals that would end this process, so that it can tidy up. child_run does it too. */
void child_hold_signals(void);

/* Returns the wait status, or -1 with errno if the command could not be started. Without `streams`,
 * standard input and output become the command's alone. */
int child_run(char *const *command, struct child_streams *streams);

/* The signal by which someone has asked this process to stop, or 0. */
int child_interruption(void);

/* The same, but only since the last command ended. */
int child_pending_stop(void);

/* Ends this process as the child ended: by its exit status, or by its signal. */
_Noreturn void child_imitate(int wait_status);

/* self_test.c */

/* Returns the exit status. */
int self_test(void);

/* The parts that call the driver, in exercises.c. Each runs in a process of its own, since a driver
 * may crash, and prints its outcome. */

/* Opens the loader and the `index`th device of all. False if there are not so many. */
bool exercise_open(unsigned index, bool under_library);

/* "BUILD TITLE POSITION: NAME" */
void exercise_describe(const char *title);

/* Chunks rounded to the 1-byte answer, each with its own reservation ("own"), or "packed". */
void exercise_chunks(const char *layout);

/* The steps of a script in tests/drivers.txt, with the results as that file has them. */
void exercise_script(const char *script);
