/* What one process held of one card, or of the host's pinned memory. */
#pragma once

#include "common/contract/fields.h"
#include "common/finding/finding.h"

struct group;

/* An account, as one record has it. Lists of paths here are from malloc, and end with an empty one.
 */
struct sample {
    uint64_t time_ns, bytes;
    struct held_path *paths;
};

/* A time in which a process held at least so much. */
struct tenure {
    uint64_t from_ns, to_ns, bytes;
    size_t process; /* index into the report's processes */
};

/* A call that ran out of the memory, or overfilled it. */
struct failure {
    struct group *group; /* NULL if there was none */
    uint64_t time_ns, held, size;
    bool has_passed;
    bool is_groups_first; /* so the group's figures are this call's */
};

struct device_usage {
    bool is_host, is_forked;
    uint64_t handle, identity;
    const char *position, *number, *name;
    uint64_t size, peak, borrowed;
    uint64_t driver_own; /* the most that was counted at a failure */
    bool lacks_ordinary; /* under ZEALIGN_WATCH=virtual */
    struct holder holders[HOLDERS_LOGGED];
    struct held_path *at_peak, *at_end_of_work;

    uint64_t end_ns; /* of its process's log */
    uint64_t serial; /* of the latest */
    struct sample latest;
    uint64_t ordinary;      /* a part of the latest */
    struct failure failure; /* the latest */
    bool is_failing;        /* no allocation has passed since */

    struct tenure *tenures;
    size_t tenure_count;
    struct sample *samples; /* kept only for a chart */
    size_t sample_count;
};
