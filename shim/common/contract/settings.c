/* The table of settings, and how they are read from the environment and from their file. */
#include "common/contract/settings.h"
#include "common/base/escape.h"
#include "common/base/line.h"
#include "common/base/nearest.h"
#include "common/contract/run_tag.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "ZEALIGN_"
#define CHOICES(...) ((const struct setting_choice[]){__VA_ARGS__, {NULL, 0}})

#define OFF_OR_ON                                                                                  \
    CHOICES({"0", false}, {"1", true}, {"off", false}, {"no", false}, {"false", false},            \
            {"on", true}, {"yes", true}, {"true", true})

const struct setting settings[SETTING_COUNT] = {
    [SETTING_PRINT] = {"ZEALIGN_PRINT",
                       CHOICES({"calls", DETAIL_CALLS}, {"findings", DETAIL_FINDINGS},
                               {"none", DETAIL_NONE}, {"off", DETAIL_NONE}, {"0", DETAIL_NONE}),
                       "what goes to stderr (calls; findings when there is a log)"},
    [SETTING_LOG] = {"ZEALIGN_LOG", NULL,
                     "a directory, or a file pattern with %p %h %r %q{VAR} %%"},
    [SETTING_RECORD] = {"ZEALIGN_RECORD",
                        CHOICES({"calls", DETAIL_CALLS}, {"findings", DETAIL_FINDINGS}),
                        "what goes to the log (calls; findings under run without --log)"},
    [SETTING_FIX] = {"ZEALIGN_FIX",
                     CHOICES({"off", FIX_OFF}, {"fit", FIX_FIT}, {"auto", FIX_AUTO},
                             {"query", FIX_QUERY}, {"grow", FIX_GROW}, {"0", FIX_OFF},
                             {"no", FIX_OFF}, {"false", FIX_OFF}, {"1", FIX_FIT}, {"on", FIX_FIT},
                             {"yes", FIX_FIT}, {"true", FIX_FIT}),
                     "how refused calls are mended (off)"},
    [SETTING_WATCH] = {"ZEALIGN_WATCH", CHOICES({"all", WATCHED_ALL}, {"virtual", WATCHED_VIRTUAL}),
                       "whether ordinary allocations are watched too (all)"},
    [SETTING_PRIVATE] = {"ZEALIGN_PRIVATE", OFF_OR_ON, "logs are closed to other users (0)"},
    [SETTING_ARGUMENTS] = {"ZEALIGN_ARGUMENTS", OFF_OR_ON,
                           "logs and reports hold whole command lines (0)"},
    [SETTING_SIM] = {"ZEALIGN_SIM",
                     CHOICES({"bmg", PROFILE_BMG}, {"bmg-2025", PROFILE_BMG_2025},
                             {"dg2-2024", PROFILE_DG2_2024}, {"pvc", PROFILE_PVC},
                             {"bmg-26.22", PROFILE_BMG_26_22}, {"pvc-25.18", PROFILE_PVC_25_18},
                             {"wsl", PROFILE_WSL}, {"bmg-next", PROFILE_BMG_NEXT}),
                     "the simulator's profile (bmg)"},
    [SETTING_SIM_KERNELS] = {"ZEALIGN_SIM_KERNELS", CHOICES({"run", true}, {"skip", false}),
                             "whether the simulator runs kernels on the CPU (run)"},
    [SETTING_SIM_CARDS] = {"ZEALIGN_SIM_CARDS", NULL, "how many cards the simulator has (1)"},
    [SETTING_SIM_MEMORY] = {"ZEALIGN_SIM_MEMORY", NULL,
                            "the size of each, such as 2G (the profile's)"},
    [SETTING_SIM_DRIVER] = {"ZEALIGN_SIM_DRIVER", NULL,
                            "a driver for processes that lost the loader's variable (set by run)"},
    [SETTING_SIM_HOME] = {"ZEALIGN_SIM_HOME", NULL,
                          "where the simulator is installed, if a copy is loaded (set by run)"},
    [SETTING_INDEX] = {"ZEALIGN_INDEX", NULL,
                       "directories where each process links to its log (set by run)"},
    [SETTING_AUDIT] = {"ZEALIGN_AUDIT", NULL,
                       "where a cluster keeps its own copy of each log (set by run)"},
};

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Not strcasecmp: in a Turkish locale it holds I and i to be different letters. */
static bool same_word(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

static char *trim(char *string)
{
    static const char blanks[] = " \t\r\n";
    string += strspn(string, blanks);
    size_t length = strlen(string);
    while (length && strchr(blanks, string[length - 1]))
        string[--length] = '\0';
    return string;
}

bool setting_parse(enum setting_id id, const char *word, int *value)
{
    for (const struct setting_choice *choice = settings[id].choices; choice->name; choice++) {
        if (same_word(choice->name, word)) {
            *value = choice->value;
            return true;
        }
    }
    return false;
}

const char *setting_choice_name(enum setting_id id, int value)
{
    const struct setting_choice *choice = settings[id].choices;
    while (choice->name && choice->value != value)
        choice++;
    return choice->name;
}

void setting_list_choices(enum setting_id id, struct text *text)
{
    for (const struct setting_choice *choice = settings[id].choices; choice->name; choice++)
        if (setting_choice_name(id, choice->value) == choice->name)
            text_printf(text, "%s%s", choice == settings[id].choices ? "" : ", ", choice->name);
}

int settings_choose(const struct setting_values *values, enum setting_id id, int fallback,
                    struct text *warnings)
{
    int value = fallback;
    if (values->of[id][0] && !setting_parse(id, values->of[id], &value)) {
        text_printf(warnings, "zealign: warning: %s=", settings[id].name);
        escape_visible(warnings, values->of[id]);
        text_puts(warnings, " is not one of ");
        setting_list_choices(id, warnings);
        struct nearest nearest = {.word = values->of[id]};
        for (const struct setting_choice *choice = settings[id].choices; choice->name; choice++)
            nearest_offer(&nearest, choice->name);
        if (nearest.choice)
            text_printf(warnings, " (did you mean %s?)", nearest.choice);
        text_printf(warnings, "; using %s\n", setting_choice_name(id, fallback));
    }
    return value;
}

static void assign(struct setting_values *values, enum setting_id id, const char *value,
                   struct text *warnings)
{
    char *kept = values->of[id];
    if (strlen(value) >= sizeof values->of[id]) {
        text_printf(warnings, "zealign: warning: %s is longer than %zu bytes; ignored\n",
                    settings[id].name, sizeof values->of[id] - 1);
        return;
    }
    const char *trimmed = trim(memcpy(kept, value, strlen(value) + 1));
    memmove(kept, trimmed, strlen(trimmed) + 1);
}

void settings_read_environment(struct setting_values *values, struct text *warnings)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const char *value = secure_getenv(settings[id].name);
        if (value && *value)
            assign(values, id, value, warnings);
    }
}

/* The setting that a name may have been meant for, or NULL. The prefix that all share is left out
 * of the comparison, so that other software's ZEALIGN_DIR is near none. */
static const char *nearest_setting(const char *name)
{
    const size_t prefix = strlen(PREFIX);
    if (!starts_with(name, PREFIX))
        return NULL;
    struct nearest nearest = {.word = name + prefix};
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        nearest_offer(&nearest, settings[id].name + prefix);
    nearest_offer(&nearest, &TEST_VARIABLE[prefix]);
    const bool is_short = strlen(nearest.word) < 4;
    const char *inside = nearest.choice ? strstr(nearest.word, nearest.choice) : NULL;
    const bool is_another_word = inside && inside > nearest.word && inside[-1] != '_'; /* PREFIX */
    const bool is_far = nearest.edits > 1 && (is_short || is_another_word);
    return nearest.choice && !is_far ? nearest.choice - prefix : NULL;
}

static void warn_of_mistyped_variables(struct text *warnings)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (!starts_with(*entry, PREFIX))
            continue;
        const struct label name = label_of("%.*s", (int)strcspn(*entry, "="), *entry);
        const char *meant = nearest_setting(name.chars);
        if (!meant || strcmp(meant, name.chars) == 0)
            continue;
        text_puts(warnings, "zealign: warning: ");
        escape_visible(warnings, name.chars);
        text_printf(warnings, " is no setting (did you mean %s?); ignored\n", meant);
    }
}

/* The quote that ends a value: the first with at most a comment after it. */
static char *closing_quote(char *value)
{
    for (char *quote = value; (quote = strchr(quote + 1, *value));) {
        const char next = quote[1 + strspn(quote + 1, " \t")];
        if (next == '#' || next == '\0')
            return quote;
    }
    return NULL;
}

/* The value without its quotes or the comment after it. */
static char *unquote(char *value, enum settings_author author)
{
    char *closing = NULL;
    if (*value == '"' || *value == '\'')
        closing = author == WRITTEN_BY_RUN ? strrchr(value + 1, *value) : closing_quote(value);
    if (closing) {
        *closing = '\0';
        return value + 1;
    }
    for (char *hash = value; (hash = strchr(hash, '#')); hash++) {
        if (hash == value || hash[-1] == ' ' || hash[-1] == '\t') {
            *hash = '\0';
            break;
        }
    }
    return value;
}

/* Returns what is wrong with the line, or "". */
static struct label read_line(struct setting_values *values, char *line,
                              enum settings_author author, struct text *warnings)
{
    static const char export[] = "export";
    if (*line == '\0' || *line == '#')
        return (struct label){""};
    if (starts_with(line, export) && strspn(line + strlen(export), " \t"))
        line += strlen(export);
    char *equals = strchr(line, '=');
    if (!equals)
        return label_of("expected NAME=value");
    *equals = '\0';
    const char *name = trim(line);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (same_word(settings[id].name, name)) {
            assign(values, id, unquote(trim(equals + 1), author), warnings);
            return (struct label){""};
        }
    }
    const char *meant = nearest_setting(name);
    return meant && strcmp(meant, name) != 0
               ? label_of("no setting has this name (did you mean %s?)", meant)
               : label_of("no setting has this name (`zealign --help` lists them)");
}

static void warn_of_file(struct text *warnings, const char *path, unsigned line, const char *fault)
{
    text_puts(warnings, "zealign: warning: ");
    escape_visible(warnings, path);
    if (line)
        text_printf(warnings, ":%u", line);
    text_printf(warnings, ": %s; ignored\n", fault);
}

void settings_read_text(struct setting_values *values, char *content, const char *path,
                        enum settings_author author, struct text *warnings)
{
    struct line_cursor cursor = {0};
    unsigned number = 1;
    for (char *line; (line = line_take(content, &cursor, true)); number++) {
        const struct label fault = read_line(values, trim(line), author, warnings);
        if (*fault.chars)
            warn_of_file(warnings, path, number, fault.chars);
    }
}

/* Static buffers here and below, since the host's threads may have small stacks. Each part loads
 * once. */
static void read_file(struct setting_values *values, const char *path, enum settings_author author,
                      struct text *warnings)
{
    static char content[32768];
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const ssize_t length = file < 0 ? -1 : read(file, content, sizeof content);
    if (length < 0) {
        if (errno != ENOENT)
            warn_of_file(warnings, path, 0, strerror(errno));
    } else if ((size_t)length == sizeof content) {
        warn_of_file(warnings, path, 0, "the file is 32 KiB or larger");
    } else if (memchr(content, '\0', (size_t)length)) {
        warn_of_file(warnings, path, 0, "the file is not UTF-8 text (save it as UTF-8)");
    } else {
        content[length] = '\0';
        settings_read_text(values, content, path, author, warnings);
    }
    if (file >= 0)
        close(file);
}

static void read_file_beside(struct setting_values *values, const char *library,
                             struct text *warnings)
{
    static char path[PATH_MAX];
    struct text name = text_over(path, sizeof path);
    text_put(&name, library, (size_t)(path_base(library) - library));
    text_puts(&name, SETTINGS_FILE);
    read_file(values, path, WRITTEN_BY_USER, warnings);
    if (values->of[SETTING_LOG][0])
        memcpy(values->log_in_file, values->of[SETTING_LOG], sizeof values->log_in_file);
    values->is_private_in_file |= settings_is_on(values, SETTING_PRIVATE);
}

/* Root's run reaches the workers that become other users. */
static bool is_trusted(const char *path, mode_t kind)
{
    struct stat status;
    return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == kind &&
           (status.st_uid == geteuid() || status.st_uid == 0);
}

/* False once the run has ended, and on another node. */
static bool read_run_file(struct setting_values *values, struct run_tag tag, struct text *warnings)
{
    for (size_t place = 0; place < RUN_FILE_PLACES; place++) {
        const struct label path = run_tag_file(tag, place);
        if (is_trusted(run_tag_folder(tag, place).chars, S_IFDIR) &&
            is_trusted(path.chars, S_IFREG)) {
            read_file(values, path.chars, WRITTEN_BY_RUN, warnings);
            return true;
        }
    }
    return false;
}

void settings_load(struct setting_values *values, const char *library, struct text *warnings)
{
    if (getauxval(AT_SECURE))
        return;
    struct run_tag tag = {0};
    if (!run_tag_read(library, &tag) || !read_run_file(values, tag, warnings))
        read_file_beside(values, library, warnings);
    const char *mode = tag.fix ? setting_choice_name(SETTING_FIX, (int)tag.fix) : NULL;
    if (mode)
        assign(values, SETTING_FIX, mode, warnings);
    settings_read_environment(values, warnings);
    warn_of_mistyped_variables(warnings);
}

bool settings_is_on(const struct setting_values *values, enum setting_id id)
{
    int value;
    return setting_parse(id, values->of[id], &value) && value;
}

bool settings_choose_private(const struct setting_values *values, struct text *warnings)
{
    return settings_choose(values, SETTING_PRIVATE, values->of[SETTING_PRIVATE][0] != '\0',
                           warnings);
}

/* `log` is changed for a moment, to name the folder before its first pattern. */
static bool lies_in_shared_folder(char *log)
{
    char *pattern = strchr(log, '%');
    char *end = pattern ? memrchr(log, '/', (size_t)(pattern - log)) : NULL;
    struct stat folder;
    if (end)
        *end = '\0';
    const bool exists = *log == '/' && stat(log, &folder) == 0 && S_ISDIR(folder.st_mode);
    if (end)
        *end = '/';
    return exists && (folder.st_uid != geteuid() || (folder.st_mode & S_IWOTH));
}

void settings_find_audit(struct setting_values *values)
{
    const bool is_private = values->is_private_in_file || settings_is_on(values, SETTING_PRIVATE);
    if (!is_private || !lies_in_shared_folder(values->log_in_file))
        return;
    const bool is_probe = strcmp(values->of[SETTING_AUDIT], "/dev/null") == 0;
    if (!is_probe)
        memcpy(values->of[SETTING_AUDIT], values->log_in_file, sizeof values->log_in_file);
    if (strcmp(values->of[SETTING_LOG], values->log_in_file) == 0)
        values->of[SETTING_LOG][0] = '\0';
}

bool deep_binding_is_on(void)
{
    static const char *const words[] = {"y", "yes", "t", "true", "1"}; /* Unified Runtime's own */
    const char *value = getenv(DEEP_BIND_VARIABLE);
    for (size_t i = 0; value && i < COUNT_OF(words); i++)
        if (same_word(words[i], value))
            return true;
    return false;
}
