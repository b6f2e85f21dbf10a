/* The call paths that hold an account's memory, as a tree. Its roots are modules. Below them, paths
 * run together from their innermost frame until they part. Each branch but a root sums all below
 * it. */
#pragma once

#include "common/base/interval.h"
#include "common/contract/frames.h"

struct amount {
    uint64_t bytes, count;
};

/* Where an account stands in its history. */
struct moment {
    uint64_t peak_number; /* how often it has peaked */
    uint64_t charges;     /* how many objects it has been charged for */
    uint64_t time_ns;     /* as of the latest stack or record; 0 where no clock is kept */
};

/* The times at which a branch came to hold more than ever before. */
struct rises {
    uint64_t most_bytes, count;
    uint64_t last_charge, longest_gap; /* in charges */
    uint64_t first_ns, last_ns;
};

struct branch {
    struct interval key;
    struct branch *parent, *first_child, *next_sibling;
    const struct frames *frames; /* that all its paths start with; NULL for an unknown maker */
    struct frames common;        /* what `frames` points to, unless this is a leaf */
    const char *module;          /* a root's file name */
    struct amount now;
    /* `now` when the account last peaked, if it has changed since: see branch_at_peak. */
    struct amount at_peak;
    uint64_t peak_number;
    struct rises rises;
};

/* Starts zeroed. */
struct branches {
    struct interval_tree roots, others;
    struct branch *recent; /* the leaf that was asked for last */
};

/* The leaf of `maker`, which may be NULL, and must outlive the tree. NULL without memory. */
struct branch *branches_leaf(struct branches *branches, const struct frames *maker);

void branches_clear(struct branches *branches);

/* One object more, or one less, for a leaf and all above it. */
void branch_add(struct branch *leaf, const struct moment *moment, uint64_t bytes);
void branch_subtract(struct branch *leaf, const struct moment *moment, uint64_t bytes);

static inline struct amount branch_at_peak(const struct branch *branch, const struct moment *moment)
{
    return branch->peak_number == moment->peak_number ? branch->at_peak : branch->now;
}

/* Whether it has risen again and again, and has not stopped doing so. */
bool branch_is_growing(const struct branch *branch, const struct moment *moment);
