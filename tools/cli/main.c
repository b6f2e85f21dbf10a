/* The tool's entry: it picks the subcommand. */
#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/report_command.h"
#include "cli/run.h"
#include "cli/try.h"
#include "common/contract/settings.h"

#include <string.h>

static const struct command *const commands[] = {&run_command, &try_command, &report_command,
                                                 &probe_command};

static void print_library(void)
{
    AUTO_FREE char *path = installation_library(LIBRARY_FILE);
    if (strpbrk(path, " :"))
        give_up("LD_PRELOAD cannot hold the space or colon in %s; use `zealign run`", path);
    struct text out = text_growing();
    text_printf(&out, "%s\n", path);
    write_output(&out, NULL);
}

int main(int argc, char **argv)
{
    enum {
        COMMAND_COUNT = COUNT_OF(commands),
        VERSION = COMMAND_COUNT,
        LIBRARY
    };
    if (argc < 2)
        give_up("name a command: run, try, report or probe; `zealign --help` describes them");
    const char *words[] = {
        [VERSION] = "--version", [LIBRARY] = "--library", "--help", "help", "-h"};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        words[i] = commands[i]->name;

    const size_t given = options_choose("command", argv[1], words, COUNT_OF(words));
    if (given < COMMAND_COUNT) {
        const struct arguments arguments = options_parse(commands[given], argc - 1, argv + 1);
        return commands[given]->run(&arguments);
    }
    if (given == VERSION) {
        struct text out = text_growing();
        text_puts(&out, "zealign " ZEALIGN_VERSION "\n");
        write_output(&out, NULL);
    } else if (given == LIBRARY) {
        print_library();
    } else if (argc > 2) {
        help_for_command(commands[options_choose("command", argv[2], words, COMMAND_COUNT)]);
    } else {
        help_for_all(commands, COMMAND_COUNT);
    }
    return 0;
}
