/* Finds the largest holders of an account. */
#include "common/account/holders.h"

static struct past_held_path past_of(const struct account *account, const struct branch *branch)
{
    return (struct past_held_path){branch_at_peak(branch, &account->moment),
                                   branch_at_last_charge(branch, &account->moment)};
}

static uint64_t weight_of(const struct account *account, const struct branch *branch, bool by_past)
{
    const struct past_held_path past =
        by_past ? past_of(account, branch) : (struct past_held_path){0};
    return max_u64(branch->now.bytes, max_u64(past.at_peak.bytes, past.at_last_charge.bytes));
}

/* A module has a root for each source. This sums them all at its first, and gives 0 for the others.
 */
static struct holder holder_of(const struct account *account, const struct branch *first)
{
    struct holder holder = {.module = first->module};
    const uint64_t base = first->key.start - first->source;
    for (uint64_t source = 0; source < SOURCE_COUNT; source++) {
        const struct branch *root = interval_at(&account->branches.roots, base + source);
        if (root && source < first->source)
            break;
        for (const struct branch *child = root ? root->first_child : NULL; child;
             child = child->next_sibling) {
            holder.bytes += child->now.bytes;
            holder.at_peak += branch_at_peak(child, &account->moment).bytes;
        }
    }
    return holder;
}

void account_largest_holders(const struct account *account, bool by_peak, struct holder *largest,
                             size_t count)
{
    INTERVAL_FOR_ALL (const struct branch, root, &account->branches.roots) {
        struct holder holder = holder_of(account, root);
        for (struct holder *place = largest; *root->module && place < largest + count; place++) {
            if (max_u64(holder.bytes, by_peak ? holder.at_peak : 0) >
                max_u64(place->bytes, by_peak ? place->at_peak : 0)) {
                const struct holder smaller = *place;
                *place = holder;
                holder = smaller;
            }
        }
    }
}

/* The branches that have been listed and, behind those, the best that could be, heaviest first. */
struct queue {
    struct candidate {
        const struct branch *branch;
        uint64_t weight;
    } items[PATHS_LISTED];
    size_t listed, count;
};

/* Each fork above a branch halves its weight, so that the many callers of a large holder do not
 * crowd out a smaller holder. */
static void offer_children(struct queue *queue, const struct account *account,
                           const struct branch *parent, bool by_past)
{
    unsigned forks = 0;
    for (const struct branch *above = parent; above->parent && forks < 63; above = above->parent)
        forks++;
    for (const struct branch *child = parent->first_child; child; child = child->next_sibling) {
        const uint64_t weight = child->frames ? weight_of(account, child, by_past) >> forks : 0;
        size_t place = queue->count;
        while (place > queue->listed && queue->items[place - 1].weight < weight)
            place--;
        if (!weight || place == PATHS_LISTED)
            continue;
        queue->count += queue->count < PATHS_LISTED;
        memmove(&queue->items[place + 1], &queue->items[place],
                (queue->count - place - 1) * sizeof *queue->items);
        queue->items[place] = (struct candidate){child, weight};
    }
}

static void take_out(struct amount *from, struct amount part)
{
    from->bytes -= part.bytes;
    from->count -= part.count;
}

void account_largest_paths(const struct account *account, struct held_path paths[PATHS_LISTED],
                           struct past_held_path past[PATHS_LISTED])
{
    struct queue queue = {0};
    INTERVAL_FOR_ALL (const struct branch, root, &account->branches.roots)
        offer_children(&queue, account, root, past != NULL);
    while (queue.listed < queue.count) {
        const size_t index = queue.listed++;
        const struct branch *branch = queue.items[index].branch;
        paths[index] =
            (struct held_path){branch->frames, branch->now,
                               branch_is_growing(branch, &account->moment), branch->source};
        if (past)
            past[index] = past_of(account, branch);
        for (size_t i = 0; i < index; i++) {
            if (queue.items[i].branch != branch->parent)
                continue;
            take_out(&paths[i].held, paths[index].held);
            if (!past)
                continue;
            take_out(&past[i].at_peak, past[index].at_peak);
            take_out(&past[i].at_last_charge, past[index].at_last_charge);
        }
        offer_children(&queue, account, branch, past != NULL);
    }
}
