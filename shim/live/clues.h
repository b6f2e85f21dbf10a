/* Logs the clues that may explain a process that fails. Hold no lock. */
#pragma once

#include "common/contract/clue.h"

/* Cheap enough for a program that probes pointers all the time: only the first few of each call are
 * written at once. */
void clues_note(struct clue clue);

/* For a call that has no rules. Returns `result`. */
static inline ze_result_t clues_note_result(enum call_id call, ze_result_t result)
{
    /* After the loader's teardown every call fails, and that harms nobody. */
    if (result != ZE_RESULT_SUCCESS && result != ZE_RESULT_ERROR_UNINITIALIZED)
        clues_note((struct clue){call_is(call, PROBE_CALLS) ? CLUE_PROBE_FAILED : CLUE_FAILED, call,
                                 result});
    return result;
}

/* At exit: writes the latest of each kind, where that has not been done. */
void clues_log_latest(void);
