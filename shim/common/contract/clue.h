/* A clue is something that is no finding, since healthy programs meet it too, but that may explain
 * a process that then fails. */
#pragma once

#include "common/contract/calls.h"

enum clue_kind {
    CLUE_FAILED,       /* a call for which there are no rules */
    CLUE_PROBE_FAILED, /* one of PROBE_CALLS */
    CLUE_HINT_MISSED,  /* a reservation does not start where the caller had hinted */
    CLUE_TYPE_UNKNOWN, /* the driver gave that type to a mapped address */
    CLUE_MAPPED_AGAIN, /* an address was, on a driver with several cards */
    CLUE_KIND_COUNT
};

/* The log's words for them. */
extern const char *const clue_names[CLUE_KIND_COUNT];

struct clue {
    enum clue_kind kind;
    enum call_id call;
    ze_result_t result;
};
