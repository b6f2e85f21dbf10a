#include "common/base/interval.h"
#include "unit.h"

#include <stdlib.h>

TEST(interval_search_agrees_with_a_plain_list)
{
    static struct interval nodes[200];
    static bool inside[COUNT_OF(nodes)];
    struct interval_tree tree = {0};
    unsigned seed = 1;
    for (int step = 0; step < 20000; step++) {
        const size_t index = (size_t)rand_r(&seed) % COUNT_OF(nodes);
        if ((inside[index] = !inside[index]))
            interval_insert(&tree, &nodes[index], (uint64_t)rand_r(&seed) % 500,
                            1 + (uint64_t)rand_r(&seed) % 40);
        else
            interval_remove(&tree, &nodes[index]);

        const uint64_t start = (uint64_t)rand_r(&seed) % 550;
        const uint64_t end = start + 1 + (uint64_t)rand_r(&seed) % 20;
        size_t expected = 0;
        for (size_t i = 0; i < COUNT_OF(nodes); i++)
            expected += inside[i] && nodes[i].start < end && nodes[i].end > start;
        uint64_t previous = 0;
        INTERVAL_FOR_EACH (const struct interval, node, &tree, start, end) {
            assert_true(node->start < end && node->end > start && node->start >= previous);
            previous = node->start;
            expected--;
        }
        assert_int_equal(expected, 0);

        size_t listed = 0;
        previous = 0;
        INTERVAL_FOR_ALL (const struct interval, node, &tree) {
            assert_true(inside[node - nodes] && node->start >= previous);
            previous = node->start;
            listed++;
        }
        assert_int_equal(listed, tree.count);
    }
}

TEST(interval_tree_stays_shallow_in_sorted_use)
{
    enum {
        COUNT = 1 << 16
    };
    struct interval *nodes = calloc(COUNT, sizeof *nodes);
    struct interval_tree tree = {0};
    for (size_t i = 0; i < COUNT; i++)
        interval_insert(&tree, &nodes[i], i, 1);
    assert_in_range(tree.root->height, 17, 23);
    for (size_t i = 0; i < COUNT - 1024; i++)
        interval_remove(&tree, &nodes[i]);
    assert_in_range(tree.root->height, 11, 15);
    assert_int_equal(tree.count, 1024);
    free(nodes);
}

TEST(interval_at_the_top_of_the_address_space_does_not_wrap)
{
    struct interval node;
    struct interval_tree tree = {0};
    interval_insert(&tree, &node, UINT64_MAX - 10, 100);
    assert_null(interval_holding(&tree, 5));
    assert_ptr_equal(interval_holding(&tree, UINT64_MAX - 1), &node);
}
