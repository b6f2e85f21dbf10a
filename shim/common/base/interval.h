/* An intrusive, balanced interval tree. Intervals may overlap or start together, and each
 * operation is O(log n). With `interval_at` it also serves as an ordered map.
 *
 * A node is the first member of its owner, so that a result converts to the owner's type. */
#pragma once

#include "common/base/heap.h"
#include "common/base/macros.h"
#include "common/base/numbers.h"

#include <sys/queue.h>

struct interval {
    struct interval *left, *right;
    LIST_ENTRY(interval) in_order;
    uint64_t start, end; /* [start, end) */
    uint64_t subtree_end;
    int height;
};

/* Starts zeroed, and must not move while it has nodes. */
struct interval_tree {
    struct interval *root;
    LIST_HEAD(, interval) in_order;
    size_t count;
    struct interval *recent; /* the lowest node that ends beyond `recent_start`, or NULL */
    uint64_t recent_start;
};

void interval_insert(struct interval_tree *tree, struct interval *node, uint64_t start,
                     uint64_t length);
void interval_remove(struct interval_tree *tree, struct interval *node);
void interval_delete(struct interval_tree *tree, void *node); /* and gives it to heap_free */

/* A node that starts exactly at `start`. */
static inline void *interval_at(const struct interval_tree *tree, uint64_t start)
{
    struct interval *node = tree->root;
    while (node && node->start != start)
        node = start < node->start ? node->left : node->right;
    return node;
}

/* The node at `key`, made of `size` zeroed bytes if there is none. NULL without memory. */
void *interval_find_or_add(struct interval_tree *tree, uint64_t key, size_t size);

/* The lowest node that overlaps [start, end), beyond `after` unless that is NULL. */
void *interval_next(const struct interval_tree *tree, const void *after, uint64_t start,
                    uint64_t end);

/* The lowest node that holds `point`. */
void *interval_holding(const struct interval_tree *tree, uint64_t point);

/* The node beyond `after` in order of start, or the first. */
void *interval_following(const struct interval_tree *tree, const void *after);

/* Empties the tree, handing each node to `release`. */
void interval_clear(struct interval_tree *tree, void (*release)(void *node));

/* The body may remove `node`, and may free it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot be parenthesised */
#define INTERVAL_FOR_EACH(type, node, tree, start, end)                                            \
    for (type *node = interval_next(tree, NULL, start, end), *node##_next = NULL;                  \
         node && (node##_next = interval_next(tree, node, start, end), true); node = node##_next)

#define INTERVAL_FOR_ALL(type, node, tree)                                                         \
    for (type *node = interval_following(tree, NULL); node; node = interval_following(tree, node))
/* NOLINTEND(bugprone-macro-parentheses) */
