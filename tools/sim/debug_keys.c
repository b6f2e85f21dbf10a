/* Reads the debug keys as Intel's driver does: once, as it is loaded, and from its config file in
 * place of the environment if the working directory has one. */
#include "sim/debug_keys.h"

#include "common/base/text.h"
#include "sim/inspect.h"

#include <stdio.h>

#define KEY "AlignLocalMemoryVaTo2MB"

/* The first of these that is set decides. */
static const char *const spellings[] = {"NEO_L0_" KEY, "NEO_" KEY, KEY};
static bool drops_large_page;

/* The driver's atoll takes anything that is not a number for 0. */
static bool find_in_environment(const char *name, long long *value)
{
    const char *word = getenv(name);
    if (word)
        *value = strtoll(word, NULL, 10);
    return word != NULL;
}

/* A line counts if it has exactly one word on each side of its first equals sign. */
static bool find_in_file(FILE *file, const char *name, long long *value)
{
    char *line = NULL, key[64], word[64], more;
    size_t capacity = 0;
    bool found = false;
    rewind(file);
    while (!found && getline(&line, &capacity, file) > 0)
        found =
            sscanf(line, " %63[^= \t] = %63s %c", key, word, &more) == 2 && strcmp(key, name) == 0;
    free(line);
    if (found)
        *value = strtoll(word, NULL, 0);
    return found;
}

/* `file` is NULL for the environment. */
static bool find(FILE *file, const char *name, long long *value)
{
    return file ? find_in_file(file, name, value) : find_in_environment(name, value);
}

static bool key_is_zero(FILE *file)
{
    long long value;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (find(file, spellings[i], &value))
            return value == 0;
    return false;
}

static FILE *open_config(void)
{
    FILE *file = fopen("igdrcl.config", "re");
    return file ? file : fopen("neo.config", "re");
}

__attribute__((constructor)) static void read_keys(void)
{
    /* Asked first, so that all the later questions come in the driver's own order. */
    const bool knows_key = !getenv(SIM_DROPS_KEY_VARIABLE);
    long long enabled = 0, unused;
    find_in_environment("NEOReadDebugKeys", &enabled);
    FILE *file = enabled ? open_config() : NULL;
    drops_large_page = enabled && knows_key && key_is_zero(file);
    /* The release variables come last. The library's getenv goes by that order. */
    find(file, "ZE_AFFINITY_MASK", &unused);
    if (file)
        (void)fclose(file);
}

bool debug_keys_drop_large_page(void)
{
    return drops_large_page;
}
