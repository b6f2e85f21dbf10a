#include "common/base/command_line.h"

#include "common/base/macros.h"

#include <string.h>
#include <unistd.h>

static const char *next_word(const char *word)
{
    return word + strlen(word) + 1;
}

/* The suffix of the program's scripts, or NULL if it is no interpreter. */
static const char *script_suffix(const char *program)
{
    static const char *const interpreters[][2] = {
        {"python", ".py"}, {"pypy", ".py"}, {"julia", ".jl"}, {"perl", ".pl"}, {"ruby", ".rb"},
        {"node", ".js"},   {"lua", ".lua"}, {"java", ".jar"}, {"bash", ".sh"}, {"sh", ".sh"}};
    const char *name = path_base(program);
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        if (!starts_with(name, interpreters[i][0]))
            continue;
        const char *version = name + strlen(interpreters[i][0]);
        if (!version[strspn(version, "0123456789.dt")])
            return interpreters[i][1];
    }
    return NULL;
}

static void read_python(struct command_names *names, const char *word, const char *end)
{
    for (; word < end && *word == '-'; word = next_word(word)) {
        const char *option = word[1] == '-' ? NULL : strpbrk(word, "cmWX"); /* these take a value */
        if (!word[1] || (option && *option == 'c'))
            return;
        if ((option && !option[1]) || strcmp(word, "--check-hash-based-pycs") == 0)
            word = next_word(word);
        if (option && *option == 'm') {
            names->module = option[1] ? option + 1 : word < end ? word : "";
            return;
        }
        if (word >= end)
            return;
    }
    names->script = word < end ? word : "";
}

/* Which options take a value is not known, so after any only its suffix shows a script. */
static void read_other(struct command_names *names, const char *first, const char *end,
                       const char *suffix)
{
    for (const char *word = first; word < end; word = next_word(word)) {
        const char *dot = strrchr(word, '.');
        const bool code_follows = *word == '-' && word[1] != '-' && strpbrk(word, "ceE");
        if (code_follows)
            return;
        if (*word != '-' && (word == first || (dot && strcmp(dot, suffix) == 0))) {
            names->script = word;
            return;
        }
    }
}

static void split_title(char *title, const char *executable)
{
    const bool starts_with_path = *executable && starts_with(title, executable);
    if (strcmp(path_base(title), path_base(executable)) == 0 && access(title, F_OK) == 0)
        return;
    for (char *at = title + (starts_with_path ? strlen(executable) : 0); *at; at++)
        if (*at == ' ')
            *at = '\0';
}

struct command_names command_line_read(char *words, size_t length, const char *executable)
{
    struct command_names names = {words, "", ""};
    if (strchr(words, ' '))
        split_title(words, executable);
    const char *suffix = script_suffix(words);
    if (suffix && strcmp(suffix, ".py") == 0)
        read_python(&names, next_word(words), words + length);
    else if (suffix)
        read_other(&names, next_word(words), words + length, suffix);
    return names;
}

void command_line_put_names(struct text *text, const struct command_names *names)
{
    text_puts(text, names->program);
    text_puts(text, *names->module ? " -m " : *names->script ? " " : "");
    text_puts(text, names->module);
    text_puts(text, names->script);
}
