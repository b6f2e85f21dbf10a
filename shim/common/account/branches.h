/* The call paths that hold an account's memory, as a tree. Its roots are modules. Below them, paths
 * run together from their innermost frame until they part. Each branch but a root sums all below
 * it. */
#pragma once

#include "common/base/interval.h"
#include "common/contract/frames.h"

struct amount {
    uint64_t bytes, count;
};

/* Whom the program asked. The two of SYCL's keep what is freed, so that the driver never hears of
 * it.
 */
enum source {
    SOURCE_DRIVER,
    SOURCE_POOL, /* of small blocks, which it hands to any line */
    SOURCE_ASYNC_MALLOC,
    SOURCE_COUNT
};

/* The log's words for them. */
extern const char *const source_names[SOURCE_COUNT];

struct origin {
    const struct frames *call_path; /* NULL if it is not known */
    enum source source;
    bool is_spared; /* it was not worth a stack, and so is in no branch */
};

/* Where an account stands in its history. */
struct moment {
    uint64_t peak_number;    /* how often it has peaked */
    uint64_t charges;        /* how many objects it has been charged for */
    uint64_t time_ns;        /* as of the latest stack or record; 0 where no clock is kept */
    uint64_t (*clock)(void); /* or NULL */
};

/* The times at which a branch came to hold more bytes and more objects than before, since it was
 * last empty. Bytes alone reach new highs by chance. */
struct rises {
    uint64_t most_bytes, count;
    uint64_t last_charge, longest_gap; /* in charges */
    uint64_t first_ns, last_ns;
    uint64_t most_objects, most_objects_earlier; /* the second is of the times before */
};

struct branch {
    struct interval key;
    struct branch *parent, *first_child, *next_sibling;
    const struct frames *frames; /* that all its paths start with; NULL for an unknown path */
    struct frames common;        /* what `frames` points to, unless this is a leaf */
    const char *module;          /* a root's file name */
    enum source source;
    struct amount now;
    /* `now` when the account last peaked, if it has changed since: see branch_at_peak. */
    struct amount at_peak;
    uint64_t peak_number;
    struct rises rises;
    /* Its first fall after a charge of the account: see branch_at_last_charge. */
    struct fall {
        struct amount from;
        uint64_t charges, time_ns;
    } fall;
};

/* Starts zeroed. */
struct branches {
    struct interval_tree roots, others;
    struct branch *recent; /* the leaf that was asked for last */
};

/* The leaf of an origin, whose call path must outlive the tree. NULL without memory. */
struct branch *branches_leaf(struct branches *branches, struct origin origin);

void branches_clear(struct branches *branches);

/* One object more, or one less, for a leaf and all above it. */
void branch_add(struct branch *leaf, const struct moment *moment, uint64_t bytes);
void branch_subtract(struct branch *leaf, const struct moment *moment, uint64_t bytes);

static inline struct amount branch_at_peak(const struct branch *branch, const struct moment *moment)
{
    return branch->peak_number == moment->peak_number ? branch->at_peak : branch->now;
}

/* A program's work ends with its last allocation. What follows only frees, as exit handlers do. */
static inline struct amount branch_at_last_charge(const struct branch *branch,
                                                  const struct moment *moment)
{
    return branch->fall.charges == moment->charges ? branch->fall.from : branch->now;
}

/* Whether it has gathered more and more objects, and had not stopped at the last charge. */
bool branch_is_growing(const struct branch *branch, const struct moment *moment);
