/* The names of clues. */
#include "common/contract/clue.h"

const char *const clue_names[CLUE_KIND_COUNT] = {
    "failed", "probe_failed", "hint_missed", "type_unknown", [CLUE_MAPPED_AGAIN] = "mapped_again"};
