/* Reads a subcommand's options, and suggests what a mistyped word may have meant. */
#pragma once

#include "cli/command.h"
#include "common/contract/rules.h"
#include "common/contract/settings.h"

/* Handles --help, and ends the program on a mistake. `words` starts with the command's name. */
struct arguments options_parse(const struct command *command, int count, char **words);

/* These end the program, naming the choices, when `word` is none of them. */
size_t options_choose(const char *what, const char *word, const char *const *choices, size_t count);
const char *options_setting(const char *option, enum setting_id id, const char *word);
enum severity options_fail_on(const char *word);

/* 0 for NULL. Ends the program if the word is no size. */
uint64_t options_max_memory(const char *word);
