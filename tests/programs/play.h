#pragma once

#include "gpu.h"

struct step {
    const char *verb;
    void (*play)(char **words); /* the words after the verb, then NULL */
};

/* One table for each play_*.c; each ends with a NULL verb. */
extern const struct step host_steps[];
extern const struct step memory_steps[];
extern const struct step byte_steps[];
extern const struct step caller_steps[];
extern const struct step habit_steps[];

/* The ordinary allocation that was kept or opened last. Scripts call its address "held". */
extern void *play_held;

void play_step(char **words);

uint64_t play_size(const char *word);
char *play_address(const char *word);
ze_physical_mem_handle_t play_physical(const char *word);
void play_show(const char *verb, ze_result_t result, uint64_t answer);
int play_main(int argc, char **argv);
