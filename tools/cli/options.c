#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 40
};

/* Levenshtein's, with a swap of two neighbours as one edit. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED);
    const size_t columns = strnlen(b, LONGEST_COMPARED);
    size_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = min_u64(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                               min_u64(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_u64(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count)
{
    const char *nearest = NULL;
    size_t least = 3;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
        const bool extends =
            strlen(word) > 3 && (strstr(choices[i], word) || strstr(word, choices[i]));
        const size_t edits = extends ? 2 : distance(word, choices[i]);
        if (edits < least) {
            least = edits;
            nearest = choices[i];
        }
    }
    if (nearest)
        give_up("unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    struct text list = text_growing();
    for (size_t i = 0; i < count; i++)
        text_printf(&list, "%s%s", i ? ", " : "", choices[i]);
    give_up("unknown %s '%s'; the choices are %s", what, word, list.data);
}

const char *options_setting(const char *option, enum setting_id id, const char *word)
{
    int value;
    if (setting_parse(id, word, &value))
        return setting_choice_name(id, value);
    struct text list = text_growing();
    setting_list_choices(id, &list);
    give_up("unknown %s value '%s'; the choices are %s", option, word, list.data);
}

enum severity options_fail_on(const char *word)
{
    return word ? (enum severity)options_choose("severity", word, severity_names, SEVERITY_COUNT)
                : SEVERITY_ERROR;
}

static size_t find_option(const struct command *command, const char *name)
{
    const char *names[MOST_OPTIONS + 1];
    size_t count = 0;
    for (; count < MOST_OPTIONS && command->options[count].name; count++) {
        const struct option_spec *option = &command->options[count];
        if (option->short_name && strcmp(option->short_name, name) == 0)
            return count;
        names[count] = option->name;
    }
    names[count] = "--help";
    if (strcmp(name, "-h") == 0 || strcmp(name, names[count]) == 0) {
        help_for_command(command);
        exit(EXIT_SUCCESS);
    }
    return options_choose("option", name, names, count + 1);
}

/* Returns how many words the option took. */
static size_t take_option(const struct command *command, char **words, struct arguments *arguments)
{
    char *value = strchr(words[0], '=');
    if (value)
        *value++ = '\0';
    const size_t index = find_option(command, words[0]);
    const struct option_spec *option = &command->options[index];
    if (option->kind == OPTION_FLAG && value)
        give_up("%s takes no value", option->name);
    const bool takes_next = option->kind == OPTION_WITH_VALUE && !value;
    if (takes_next && words[1] && strncmp(words[1], "--", 2) != 0)
        value = words[1];
    if (value ? !*value : takes_next)
        give_up("%s needs a value: %s", option->name, option->value_name);
    arguments->values[index] = value ? value : "";
    return takes_next ? 2 : 1;
}

struct arguments options_parse(const struct command *command, char **words)
{
    struct arguments arguments = {.operands = words};
    size_t kept = 0;
    bool in_options = true;
    while (*words) {
        if (in_options && strcmp(*words, "--") == 0) {
            in_options = false;
            words++;
        } else if (in_options && (*words)[0] == '-' && (*words)[1]) {
            words += take_option(command, words, &arguments);
        } else {
            in_options &= !command->first_operand_ends_options;
            arguments.operands[kept++] = *words++;
        }
    }
    arguments.operands[kept] = NULL;
    return arguments;
}
