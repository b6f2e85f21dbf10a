/* Grows the tree of call paths, and keeps its sums. */
#include "common/account/branches.h"

enum {
    RISES_THAT_SHOW_GROWTH = 4,
    SECOND_NS = 1000000000
};

const char *const source_names[SOURCE_COUNT] = {"", "pool", "async_malloc"};

static bool is_leaf(const struct branch *branch)
{
    return branch->frames != &branch->common;
}

/* Python's frames come last, so a fork would lose the very line that the user wants. */
static bool shares_frames(const struct branch *branch)
{
    return branch->frames && !frames_of_script(branch->frames).count;
}

/* How many frames a branch and a path have in common, given that they have `depth`. */
static size_t common_depth(const struct branch *branch, const struct frames *path, size_t depth)
{
    const size_t most = branch->frames ? min_u64(branch->frames->count, path->count) : 0;
    const struct frame *ours = most ? branch->frames->items : NULL;
    while (depth < most && ours[depth].offset == path->items[depth].offset &&
           strcmp(ours[depth].module, path->items[depth].module) == 0)
        depth++;
    return depth;
}

/* Puts a new branch, of its first `depth` frames, above the one that `link` points to. */
static struct branch *split(struct branches *branches, struct branch **link, size_t depth)
{
    struct branch *below = *link;
    struct branch *fork = heap_allocate(sizeof *fork);
    if (!fork)
        return below->parent;
    *fork = *below;
    interval_insert(&branches->others, &fork->key, (uintptr_t)fork, 1);
    fork->common = (struct frames){depth, below->frames->items};
    fork->frames = &fork->common;
    fork->first_child = below;
    below->parent = fork;
    below->next_sibling = NULL;
    return *link = fork;
}

/* The branch from which a new path parts from all others. */
static struct branch *parent_for(struct branches *branches, struct branch *parent,
                                 const struct frames *path)
{
    for (struct branch **link = &parent->first_child; *link;) {
        const size_t depth = common_depth(*link, path, parent->common.count);
        if (depth == parent->common.count || !shares_frames(*link)) {
            link = &(*link)->next_sibling;
        } else if (is_leaf(*link) || depth < (*link)->common.count) {
            return split(branches, link, depth);
        } else {
            parent = *link;
            link = &parent->first_child;
        }
    }
    return parent;
}

static uint64_t key_of(struct origin origin)
{
    return origin.call_path ? (uintptr_t)origin.call_path + origin.source : 0;
}

COLD static struct branch *add_leaf(struct branches *branches, struct origin origin)
{
    const struct frames *call_path = origin.call_path;
    const char *module = call_path && call_path->count ? path_base(call_path->items[0].module) : "";
    /* A module's roots are neighbours, and an interval has to end within 64 bits. */
    const uint64_t root_key = hash_string(0, module) / 8 * 4 + origin.source;
    struct branch *root = interval_find_or_add(&branches->roots, root_key, sizeof *root);
    struct branch *leaf =
        root ? interval_find_or_add(&branches->others, key_of(origin), sizeof *leaf) : NULL;
    if (!leaf)
        return NULL;
    root->module = module;
    root->frames = &root->common;
    leaf->frames = call_path;
    leaf->source = root->source = origin.source;
    leaf->parent = shares_frames(leaf) ? parent_for(branches, root, call_path) : root;
    leaf->next_sibling = leaf->parent->first_child;
    return leaf->parent->first_child = leaf;
}

struct branch *branches_leaf(struct branches *branches, struct origin origin)
{
    if (branches->recent && branches->recent->key.start == key_of(origin))
        return branches->recent;
    struct branch *leaf = interval_at(&branches->others, key_of(origin));
    return branches->recent = leaf ? leaf : add_leaf(branches, origin);
}

void branches_clear(struct branches *branches)
{
    branches->recent = NULL;
    interval_clear(&branches->roots, heap_free);
    interval_clear(&branches->others, heap_free);
}

/* A branch notes its amount when it first changes after a peak, so that a peak need visit none. */
static void note_amount_at_peak(struct branch *branch, const struct moment *moment)
{
    if (branch->peak_number != moment->peak_number)
        branch->at_peak = branch->now;
    branch->peak_number = moment->peak_number;
}

static void note_rise(struct rises *rises, const struct moment *moment, struct amount held)
{
    if (rises->count++)
        rises->longest_gap = max_u64(rises->longest_gap, moment->charges - rises->last_charge);
    else
        rises->first_ns = moment->time_ns;
    rises->most_bytes = held.bytes;
    rises->most_objects = held.count;
    rises->last_charge = moment->charges;
    rises->last_ns = moment->time_ns;
}

COLD static void forget_rises(struct rises *rises)
{
    *rises = (struct rises){.most_objects_earlier =
                                max_u64(rises->most_objects, rises->most_objects_earlier)};
}

void branch_add(struct branch *leaf, const struct moment *moment, uint64_t bytes)
{
    for (struct branch *branch = leaf; branch->parent; branch = branch->parent) {
        note_amount_at_peak(branch, moment);
        if (!branch->now.count && branch->rises.count > 1)
            forget_rises(&branch->rises);
        branch->now.bytes += bytes;
        branch->now.count++;
        if (branch->now.bytes > branch->rises.most_bytes &&
            branch->now.count > branch->rises.most_objects)
            note_rise(&branch->rises, moment, branch->now);
    }
}

/* A search for the largest batch that fits also rises again and again, but it starts each round
 * afresh, with about as many objects as before. */
static bool keeps_gathering(const struct rises *rises, const struct moment *moment,
                            struct amount held)
{
    return rises->count >= RISES_THAT_SHOW_GROWTH && held.count >= RISES_THAT_SHOW_GROWTH &&
           held.count > 2 * rises->most_objects_earlier &&
           moment->charges - rises->last_charge <= 2 * rises->longest_gap;
}

void branch_subtract(struct branch *leaf, const struct moment *moment, uint64_t bytes)
{
    for (struct branch *branch = leaf; branch->parent; branch = branch->parent) {
        note_amount_at_peak(branch, moment);
        if (branch->fall.charges != moment->charges) {
            const bool needs_time =
                keeps_gathering(&branch->rises, moment, branch->now) && moment->clock;
            branch->fall = (struct fall){branch->now, moment->charges,
                                         needs_time ? moment->clock() : moment->time_ns};
        }
        branch->now.bytes -= bytes;
        branch->now.count--;
    }
}

/* A model's weights also rise object by object. But then they stop, while other allocations or the
 * time go on. */
bool branch_is_growing(const struct branch *branch, const struct moment *moment)
{
    const struct rises *rises = &branch->rises;
    const uint64_t end_ns =
        branch->fall.charges == moment->charges ? branch->fall.time_ns : moment->time_ns;
    const uint64_t span_ns = subtract_to_zero(rises->last_ns, rises->first_ns);
    const bool is_recent =
        subtract_to_zero(end_ns, rises->last_ns) <= max_u64(span_ns / 2, SECOND_NS);
    return is_recent && keeps_gathering(rises, moment, branch_at_last_charge(branch, moment));
}
