/* What happened at one place in the code, in any number of processes: a finding, or an act of the
 * fix. */
#pragma once

#include "base/map.h"
#include "base/names.h"
#include "common/contract/rules.h"
#include "common/contract/settings.h"
#include "common/finding/finding.h"

#define SIZES_PER_GROUP 8

struct latest_run;
struct signature;

/* A test in which a finding occurred. Outside of any, its name is "" and the script stands in. */
struct group_test {
    const char *name;
    const char *script; /* the path of an interpreter's; "" if there is none, or a name */
    const struct signature *signature;
    const struct signature *signature_in_any_script; /* the same, if there is no script */
    bool is_suppressed;
};

/* One place in the code, and how often and in which processes something happened there. */
struct place {
    uint64_t order, count, processes;
    uint64_t *ranks;
    size_t rank_count;
    struct names commands;
    const char *call;
    struct frames stack;
    bool is_shown; /* so that it is worth looking up its names */
};

/* What the fix has done at one place. */
struct fix_group {
    struct place at;
    enum fix_mode mode;
    uint64_t added_bytes;
    bool averted_refusal; /* for certain; a raised page-size answer leaves no proof */
};

/* One finding at one place. */
struct group {
    struct place at;
    const char *rule;
    enum severity severity;
    uint64_t sizes[SIZES_PER_GROUP];
    size_t size_count;
    struct names tests;
    struct map all_tests; /* of struct group_test; `tests` leaves out the suppressed ones */
    uint64_t last_ns;     /* when it last occurred */
    const struct latest_run *last_run; /* of the command in which it did */
    uint64_t later_run_ns;     /* when that command last started, if that was after; else 0 */
    const char *suppressed_by; /* "FILE:LINE", or why it is built in; else NULL */

    const char *why_unnamed; /* why its owner's functions could not be looked up; or NULL */
    bool is_in_doubt;        /* a suppression might have matched it, had they been */

    /* Of its first occurrence. A log of another release may hold a rule, cause or call that is
     * unknown here, and so _COUNT; its own message is then kept. */
    struct finding finding;
    const char *message;
    struct frames query_stack;
    struct picture *picture;
};

/* A line for a budget would allow any peak, and one for a rule of a later release cannot be read.
 */
static inline bool group_fits_baseline(const struct group *group)
{
    return group->finding.rule != RULE_OVER_BUDGET && group->finding.rule != RULE_COUNT;
}

/* The file name of the module that made the call; "" without a stack. */
const char *place_owner(const struct place *place);
