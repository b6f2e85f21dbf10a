/* An AVL tree in which each node knows the greatest end below it. The nodes are also listed in
 * order, so that a walk seldom has to search from the root again. */
#include "common/base/interval.h"
#include "common/base/heap.h"

static bool precedes(const struct interval *a, const struct interval *b)
{
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static int height_of(const struct interval *node)
{
    return node ? node->height : 0;
}

static struct interval *refresh(struct interval *node)
{
    const int left = height_of(node->left);
    const int right = height_of(node->right);
    node->height = 1 + (left > right ? left : right);
    node->subtree_end = node->end;
    if (node->left)
        node->subtree_end = max_u64(node->subtree_end, node->left->subtree_end);
    if (node->right)
        node->subtree_end = max_u64(node->subtree_end, node->right->subtree_end);
    return node;
}

static struct interval *raise_left(struct interval *node, struct interval *left)
{
    node->left = left->right;
    left->right = refresh(node);
    return refresh(left);
}

static struct interval *raise_right(struct interval *node, struct interval *right)
{
    node->right = right->left;
    right->left = refresh(node);
    return refresh(right);
}

NOINLINE static struct interval *rebalance(struct interval *node)
{
    struct interval *left = node->left;
    struct interval *right = node->right;
    if (left && left->height > height_of(right) + 1) {
        if (left->right && left->right->height > height_of(left->left))
            left = raise_right(left, left->right);
        return raise_left(node, left);
    }
    if (right && right->height > height_of(left) + 1) {
        if (right->left && right->left->height > height_of(right->right))
            right = raise_left(right, right->left);
        return raise_right(node, right);
    }
    return refresh(node);
}

NOINLINE static struct interval *insert_below(struct interval *root, struct interval *node,
                                              struct interval **previous)
{
    if (!root)
        return node;
    if (precedes(node, root)) {
        root->left = insert_below(root->left, node, previous);
    } else {
        *previous = root;
        root->right = insert_below(root->right, node, previous);
    }
    return rebalance(root);
}

void interval_insert(struct interval_tree *tree, struct interval *node, uint64_t start,
                     uint64_t length)
{
    const uint64_t end = add_saturating(start, length);
    *node = (struct interval){.start = start, .end = end, .subtree_end = end, .height = 1};
    struct interval *previous = NULL;
    tree->root = insert_below(tree->root, node, &previous);
    if (previous)
        LIST_INSERT_AFTER(previous, node, in_order);
    else
        LIST_INSERT_HEAD(&tree->in_order, node, in_order);
    tree->count++;
    tree->recent = NULL;
}

COLD static void *add(struct interval_tree *tree, uint64_t key, size_t size)
{
    struct interval *node = heap_allocate(size);
    if (node)
        interval_insert(tree, node, key, 1);
    return node;
}

void *interval_find_or_add(struct interval_tree *tree, uint64_t key, size_t size)
{
    void *node = interval_at(tree, key);
    return node ? node : add(tree, key, size);
}

NOINLINE static struct interval *remove_below(struct interval *root, const struct interval *node)
{
    if (!root)
        return NULL;
    if (root != node) {
        if (precedes(node, root))
            root->left = remove_below(root->left, node);
        else
            root->right = remove_below(root->right, node);
        return rebalance(root);
    }
    if (!root->right)
        return root->left;
    struct interval *successor = LIST_NEXT(root, in_order);
    successor->right = remove_below(root->right, successor);
    successor->left = root->left;
    return rebalance(successor);
}

void interval_remove(struct interval_tree *tree, struct interval *node)
{
    tree->root = remove_below(tree->root, node);
    LIST_REMOVE(node, in_order);
    tree->count--;
    tree->recent = NULL;
}

void interval_delete(struct interval_tree *tree, void *node)
{
    interval_remove(tree, node);
    heap_free(node);
}

NOINLINE static struct interval *search(struct interval *node, const struct interval *after,
                                        uint64_t start, uint64_t end)
{
    for (; node && node->subtree_end > start; node = node->right) {
        if (after && !precedes(after, node))
            continue;
        struct interval *lower = node->left ? search(node->left, after, start, end) : NULL;
        if (lower || node->start >= end)
            return lower;
        if (node->end > start)
            return node;
    }
    return NULL;
}

void *interval_next(const struct interval_tree *tree, const void *after, uint64_t start,
                    uint64_t end)
{
    struct interval *lowest = interval_following(tree, after);
    if (start >= end || !lowest || lowest->start >= end)
        return NULL;
    if (lowest->end > start)
        return lowest;
    if (after)
        return search(tree->root, after, start, end);
    /* One call looks for its address several times. Remembering changes no answer. */
    struct interval_tree *cache = (struct interval_tree *)(uintptr_t)tree;
    if (!tree->recent || tree->recent_start != start)
        cache->recent = search(tree->root, NULL, cache->recent_start = start, UINT64_MAX);
    return tree->recent && tree->recent->start < end ? tree->recent : NULL;
}

void *interval_holding(const struct interval_tree *tree, uint64_t point)
{
    return interval_next(tree, NULL, point, add_saturating(point, 1));
}

void *interval_following(const struct interval_tree *tree, const void *after)
{
    return after ? LIST_NEXT((const struct interval *)after, in_order)
                 : LIST_FIRST(&tree->in_order);
}

void interval_clear(struct interval_tree *tree, void (*release)(void *node))
{
    for (struct interval *node = LIST_FIRST(&tree->in_order), *next; node; node = next) {
        next = LIST_NEXT(node, in_order);
        release(node);
    }
    *tree = (struct interval_tree){0};
}
