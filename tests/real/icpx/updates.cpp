// updates [CHECK...]: changes a finalized graph in each of SYCL's ways, and runs it again.
#include "checks.h"

namespace ext = sycl::ext::oneapi::experimental;

class Put;

namespace
{

using modifiable = ext::command_graph<ext::graph_state::modifiable>;

auto updatable(const modifiable &graph)
{
    return graph.finalize(ext::property::graph::updatable{});
}

bool aspect(sycl::queue &queue)
{
    return queue.get_device().has(sycl::aspect::ext_oneapi_graph);
}

modifiable scaled_indexes(sycl::queue &queue, int *values, int factor)
{
    modifiable graph{queue};
    graph.begin_recording(queue);
    queue.parallel_for(count, [=](size_t i) { values[i] = static_cast<int>(i); });
    queue.parallel_for(count, [=](size_t i) { values[i] *= factor; });
    graph.end_recording();
    return graph;
}

bool whole(sycl::queue &queue)
{
    int *first = zeros<int>(queue), *second = zeros<int>(queue);
    auto executable = updatable(scaled_indexes(queue, first, 2));
    queue.ext_oneapi_graph(executable);
    executable.update(scaled_indexes(queue, second, 3));
    queue.ext_oneapi_graph(executable).wait();
    return each_is(first, [](size_t i) { return 2 * i; }) &&
           each_is(second, [](size_t i) { return 3 * i; });
}

// The kernel's arguments are what it captures, in their order.
bool parameters(sycl::queue &queue)
{
    int *first = zeros<int>(queue), *second = zeros<int>(queue), value = 7;
    modifiable graph{queue};
#if __LIBSYCL_MAJOR_VERSION >= 9
    ext::dynamic_parameter place(first);
    ext::dynamic_parameter number(value);
#else
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // the only form that SYCL 2025 has
    ext::dynamic_parameter place(graph, first);
    ext::dynamic_parameter number(graph, value);
#endif
    const ext::node node = graph.add([&](sycl::handler &handler) {
        handler.set_arg(0, place);
        handler.set_arg(1, number);
        handler.parallel_for<Put>(
            sycl::nd_range<1>(count, 64),
            [first, value](sycl::nd_item<1> item) { first[item.get_global_id(0)] = value; });
    });
    auto executable = updatable(graph);
    queue.ext_oneapi_graph(executable).wait();
    place.update(second);
    number.update(9);
    executable.update(node);
    queue.ext_oneapi_graph(executable).wait();
    return each_is(first, [](size_t) { return 7; }) && each_is(second, [](size_t) { return 9; });
}

bool ranges(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    modifiable graph{queue};
    ext::node node = graph.add([&](sycl::handler &handler) {
        handler.parallel_for(sycl::nd_range<1>(count / 4, 16), [=](sycl::nd_item<1> item) {
            values[item.get_global_id(0)] += static_cast<int>(item.get_local_range(0));
        });
    });
    auto executable = updatable(graph);
    queue.ext_oneapi_graph(executable).wait();
    node.update_nd_range(sycl::nd_range<1>(count / 2, 128));
    executable.update(node);
    queue.ext_oneapi_graph(executable).wait();
    return each_is(values, [](size_t i) { return i < count / 4 ? 144 : i < count / 2 ? 128 : 0; });
}

bool plain_ranges(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    modifiable graph{queue};
    ext::node node = graph.add([&](sycl::handler &handler) {
        handler.parallel_for(sycl::range<1>(count), [=](sycl::item<1> item) { values[item]++; });
    });
    auto executable = updatable(graph);
    queue.ext_oneapi_graph(executable).wait();
    node.update_range(sycl::range<1>(96));
    executable.update(node);
    queue.ext_oneapi_graph(executable).wait();
    return each_is(values, [](size_t i) { return i < 96 ? 2 : 1; });
}

// The second kernel has other arguments, another range, and local memory.
bool command_groups(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    modifiable graph{queue};
    const auto add = [&](sycl::handler &handler) {
        handler.parallel_for(count, [=](size_t i) { values[i] += 1; });
    };
    const auto mirror = [&](sycl::handler &handler) {
        const sycl::local_accessor<int> shared(64, handler);
        const int factor = 10;
        handler.parallel_for(sycl::nd_range<1>(count / 2, 64), [=](sycl::nd_item<1> item) {
            const size_t at = item.get_local_id(0);
            shared[at] = static_cast<int>(at) * factor;
            sycl::group_barrier(item.get_group());
            values[item.get_global_id(0)] += shared[63 - at];
        });
    };
    ext::dynamic_command_group choice(graph, {add, mirror});
    const ext::node node = graph.add(choice);
    auto executable = updatable(graph);
    for (const size_t index : {0, 1, 0}) {
        choice.set_active_index(index);
        executable.update(node);
        queue.ext_oneapi_graph(executable).wait();
    }
    return each_is(values, [](size_t i) { return 2 + (i < count / 2 ? (63 - i % 64) * 10 : 0); });
}

// Runs that are queued keep the arguments that they were submitted with.
bool between_runs(sycl::queue &queue)
{
    constexpr int runs = 50;
    int *values = zeros<int>(queue, runs * count);
    auto executable = updatable(scaled_indexes(queue, values, 0));
    for (int run = 0; run < runs; run++) {
        executable.update(scaled_indexes(queue, values + run * count, run));
        queue.ext_oneapi_graph(executable);
    }
    queue.wait();
    bool is_right = true;
    for (int run = 0; run < runs; run++)
        is_right &= each_is(values + run * count, [=](size_t i) { return i * run; });
    return is_right;
}

constexpr Check checks[] = {{"aspect", aspect},
                            {"whole", whole},
                            {"parameters", parameters},
                            {"ranges", ranges},
                            {"plain-ranges", plain_ranges},
                            {"command-groups", command_groups},
                            {"between-runs", between_runs}};

} // namespace

int main(int argc, char **argv)
{
    return run_checks(checks, argc, argv);
}
