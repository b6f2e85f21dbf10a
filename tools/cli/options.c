#include "cli/options.h"

#include "analysis/suppressions.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/help.h"
#include "common/base/nearest.h"
#include "common/base/size_word.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count)
{
    struct nearest nearest = {.word = word};
    for (size_t i = 0; i < count; i++) {
        if ((*word == '-' ? strcmp : strcasecmp)(word, choices[i]) == 0)
            return i;
        nearest_offer(&nearest, choices[i]);
    }
    if (nearest.choice)
        give_up("unknown %s '%s'; did you mean '%s'?", what, word, nearest.choice);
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

uint64_t options_max_memory(const char *word)
{
    uint64_t size = 0;
    const char *fault = word ? size_word_parse(word, &size) : NULL;
    if (word && (fault || !size))
        give_up("--max-memory takes a size such as 20G, not '%s': %s", word,
                fault ? fault : "no job fits in nothing");
    return size;
}

/* getopt_long gives an option without a short name this value plus its index. */
#define LONG_ONLY 256

static _Noreturn void reject_option(const struct option *table, size_t count, char *word)
{
    const char *names[MOST_OPTIONS + 1];
    for (size_t i = 0; i < count; i++) {
        names[i] = must_format("--%s", table[i].name);
        if (table[i].val == optopt)
            give_up("%s takes no value", names[i]);
    }
    char letter[] = {'-', (char)optopt, '\0'};
    word[strcspn(word, "=")] = '\0';
    options_choose("option", optopt ? letter : word, names, count);
    abort();
}

static const char *checked_value(const struct option_spec *option, bool is_missing, char **words)
{
    const char *value = optarg;
    const bool is_next_word = value && value == words[optind - 1];
    if (value && !is_next_word && value == words[optind - 1] + 2 && *value == '=')
        value++; /* -o=FILE */
    if (is_missing || (value && !*value) || (is_next_word && starts_with(value, "--")))
        give_up("--%s needs a value: %s", option->name, option->value_name);
    return value ? value : "";
}

struct arguments options_parse(const struct command *command, int count, char **words)
{
    struct option table[MOST_OPTIONS + 2] = {0};
    char letter_bytes[2 * MOST_OPTIONS + 4];
    struct text letters = text_over(letter_bytes, sizeof letter_bytes);
    text_printf(&letters, "%c:h", command->first_operand_ends_options ? '+' : '-');
    size_t options = 0;
    for (; options < MOST_OPTIONS && command->options[options].name; options++) {
        const struct option_spec *option = &command->options[options];
        const int value = option->letter ? option->letter : LONG_ONLY + (int)options;
        table[options] = (struct option){option->name, option->has_arg, NULL, value};
        if (option->letter)
            text_printf(&letters, "%c:", option->letter);
    }
    table[options] = (struct option){"help", no_argument, NULL, 'h'};

    struct arguments arguments = {.operands = must_allocate((size_t)count * sizeof *words)};
    size_t operands = 0;
    for (int value; (value = getopt_long(count, words, letters.data, table, NULL)) != -1;) {
        if (value == 'h') {
            help_for_command(command);
            exit(EXIT_SUCCESS);
        }
        if (value == '?')
            reject_option(table, options + 1, words[optind - 1]);
        if (value == 1)
            arguments.operands[operands++] = optarg;
        for (size_t i = 0; i < options; i++) {
            if (table[i].val != (value == ':' ? optopt : value))
                continue;
            arguments.values[i] = checked_value(&command->options[i], value == ':', words);
            if (strcmp(table[i].name, "suppress") == 0) /* the one option that adds up */
                suppressions_read(&arguments.suppressions, arguments.values[i]);
        }
    }
    memcpy(arguments.operands + operands, words + optind, (size_t)(count - optind) * sizeof *words);
    return arguments;
}
