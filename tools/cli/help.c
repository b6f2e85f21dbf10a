#include "cli/help.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"

#include <getopt.h>

static void put_option(struct text *out, const struct option_spec *option)
{
    const size_t start = out->length;
    text_puts(out, "  ");
    if (option->letter)
        text_printf(out, "-%c, ", option->letter);
    text_printf(out, "--%s", option->name);
    if (option->value_name)
        text_printf(out, option->has_arg == optional_argument ? "[=%s]" : " %s",
                    option->value_name);
    text_printf(out, "%*s%s\n", 24 - (int)(out->length - start), "", option->help);
}

void help_for_command(const struct command *command)
{
    struct text out = text_growing();
    text_printf(&out, "Usage: zealign %s [OPTION...] %s\n%s.\n\n", command->name, command->operands,
                command->summary);
    for (size_t i = 0; i < MOST_OPTIONS && command->options[i].name; i++)
        put_option(&out, &command->options[i]);
    put_option(&out, &(struct option_spec){"help", 'h', no_argument, NULL, "show this help"});
    text_printf(&out, "\n%s", command->details);
    write_output(&out, NULL);
}

void help_for_all(const struct command *const *commands, size_t count)
{
    struct text out = text_growing();
    text_puts(&out, "Usage: zealign COMMAND [OPTION...]\n"
                    "Finds and fixes the page-size errors that SYCL reports as "
                    "UR_RESULT_ERROR_INVALID_VALUE.\n\nCommands (each has --help):\n");
    for (size_t i = 0; i < count; i++)
        text_printf(&out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    text_puts(&out,
              "  --library  Show the library's path, for LD_PRELOAD\n"
              "  --version  Show the version\n\nSettings, from the environment or " SETTINGS_FILE
              " beside the library:\n");
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        text_printf(&out, "  %-20s %s", settings[id].name, settings[id].help);
        if (settings[id].choices) {
            text_printf(&out, ":\n  %-20s ", "");
            setting_list_choices(id, &out);
        }
        text_putc(&out, '\n');
    }
    text_puts(&out, "\nRules:\n");
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        text_printf(&out, "  %-20s %-8s %s\n", rule->name, severity_names[rule->severity],
                    rule->summary);
    write_output(&out, NULL);
}
