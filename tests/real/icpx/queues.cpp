// queues [CHECK...]: the order of work, events and times. No result depends on the clock: a sleep
// here only makes a kernel last longer.
#include "checks.h"
#include "gate.h"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

#include <chrono>
#include <future>

namespace ext = sycl::ext::oneapi::experimental;

class Attributed;
class Cooperates;

namespace
{

// The gate opens some seconds after a kernel has reached it.
std::future<void> open_later(const Gate &gate)
{
    return std::async(std::launch::async, [gate] {
        gate.wait_for_kernel();
        std::this_thread::sleep_for(std::chrono::seconds(2));
        gate.open();
    });
}

bool is_complete(const sycl::event &event)
{
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
}

// The runtime gives the slow kernel an event that a short one has signalled before.
bool slow_kernel(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    const Gate gate(queue);
    for (int i = 0; i < 3; i++)
        queue.single_task([=] { ++*values; }).wait();
    const auto opener = open_later(gate);
    queue
        .single_task([=] {
            gate.pass();
            *values *= 10;
        })
        .wait();
    return *values == 30;
}

// As the upstream test's graph, with memory of its own that goes when the graph does.
bool slow_graph(sycl::queue &used)
{
    // On a queue that has had events, SYCL refuses to record async_malloc.
    sycl::queue queue{used.get_device(), sycl::property::queue::in_order{}};
    int *values = zeros<int>(queue);
    const Gate gate(queue);
    std::future<void> opener;
    {
        ext::command_graph graph{queue};
        graph.begin_recording(queue);
        auto *scratch = static_cast<int *>(
            ext::async_malloc(queue, sycl::usm::alloc::device, count * sizeof(int)));
        queue.single_task([=] { gate.pass(); });
        queue.parallel_for(count, [=](size_t i) { scratch[i] = static_cast<int>(i); });
        queue.copy(scratch, values, count);
        ext::async_free(queue, scratch);
        graph.end_recording();
        auto executable = graph.finalize();
        for (int run = 0; run < 3; run++)
            queue.single_task([=] { *values = -1; }).wait();
        opener = open_later(gate);
        queue.ext_oneapi_graph(executable).wait();
    }
    return each_is(values, [](size_t i) { return i; });
}

// A wait that is left out shows: nothing behind a kernel has run while that one is running.
bool submission(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    const Gate gate(queue);
    queue.single_task([=] { gate.pass(); });
    const sycl::event filled = queue.fill(values, 1, count);
    sycl::event doubled = queue.parallel_for(count, [=](size_t i) { values[i] *= 2; });
    gate.wait_for_kernel();
    const bool was_early = is_complete(filled) || is_complete(doubled) || values[0] != 0;
    gate.open();
    doubled.wait();
    return !was_early && each_is(values, [](size_t) { return 2; });
}

// Events order the work of several queues, and a copy does not wait for another queue's kernel.
bool several_queues(sycl::queue &queue)
{
    sycl::queue other{queue.get_context(), queue.get_device(), sycl::property::queue::in_order{}};
    sycl::queue unordered{queue.get_context(), queue.get_device()};
    int *values = zeros<int>(queue), *copy = zeros<int>(queue);
    const Gate gate(queue);
    sycl::event last = queue.single_task([=] { gate.pass(); });
    gate.wait_for_kernel();
    other.copy(values, copy, count).wait();
    for (int step = 0; step < 300; step++) {
        sycl::queue &next = step % 3 == 0 ? unordered : step % 3 == 1 ? other : queue;
        last = next.parallel_for(count, last,
                                 [=](size_t i) { values[i] += values[i] == step ? 1 : 1000; });
    }
    sycl::event copied = unordered.copy(values, copy, count, last);
    gate.open();
    copied.wait();
    return each_is(copy, [](size_t) { return 300; });
}

// More than the simulator queues, so that submitting has to wait for the kernels.
bool backlog(sycl::queue &queue)
{
    const int launches = 40000;
    int *total = zeros<int>(queue, 1);
    const Gate gate(queue);
    const auto opener = open_later(gate);
    queue.single_task([=] { gate.pass(); });
    for (int i = 0; i < launches; i++)
        ext::single_task(queue, [=] { ++*total; });
    queue.wait();
    return *total == launches;
}

// Each command is submitted, starts and ends in that order, and after the one before has ended.
bool profiling(sycl::queue &first)
{
    namespace times = sycl::info::event_profiling;
    sycl::queue queue{
        first.get_context(),
        first.get_device(),
        {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}}};
    int *values = zeros<int>(queue);
    ext::command_graph graph{queue};
    graph.add([=](sycl::handler &handler) { handler.single_task([=] { values[1] = 1; }); });
    auto executable = graph.finalize(ext::property::graph::enable_profiling{});
    const sycl::event events[] = {
        queue.single_task([=] { *values = 1; }), queue.memset(values, 0, count),
        queue.ext_oneapi_graph(executable), queue.single_task([=] { *values = 2; })};
    queue.wait();
    // SYCL reads the two clocks apart, and may misplace a submission by the time between.
    const uint64_t hour_ns = 3600ULL * 1000000000;
    uint64_t last_end = 0;
    bool is_right = true;
    for (const sycl::event &event : events) {
        const uint64_t submit = event.get_profiling_info<times::command_submit>(),
                       start = event.get_profiling_info<times::command_start>(),
                       end = event.get_profiling_info<times::command_end>();
        is_right &= submit <= start && start - submit < hour_ns && last_end <= start && start < end;
        last_end = end;
    }
    return is_right;
}

// The product is the kernel's only use of sub-groups.
bool sub_group_product(sycl::queue &queue)
{
    auto *values = zeros<uint64_t>(queue);
    queue.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> item) {
        values[item.get_global_id(0)] =
            sycl::reduce_over_group(item.get_sub_group(), uint64_t{2}, sycl::multiplies<>());
    });
    queue.wait();
    return each_is(values, [](size_t) { return 1ULL << 32; });
}

bool sub_group_bits(sycl::queue &queue)
{
    auto *values = zeros<uint32_t>(queue);
    queue.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> item) {
        const size_t i = item.get_global_id(0);
        values[i] = sycl::reduce_over_group(item.get_sub_group(), 1U << i % 32, sycl::bit_or<>());
    });
    queue.wait();
    return each_is(values, [](size_t) { return UINT32_MAX; });
}

template <typename Name> sycl::kernel kernel_named(const sycl::queue &queue)
{
    const sycl::kernel_id id = sycl::get_kernel_id<Name>();
    return sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {id})
        .get_kernel(id);
}

bool attributes(sycl::queue &queue)
{
    // NOLINTBEGIN(clang-diagnostic-unknown-attributes): only a SYCL compiler knows it
    queue.parallel_for<Attributed>(sycl::nd_range<1>(64, 64),
                                   [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(64)]] {});
    // NOLINTEND(clang-diagnostic-unknown-attributes)
    const std::string text =
        kernel_named<Attributed>(queue).get_info<sycl::info::kernel::attributes>();
    return text.find("reqd_work_group_size(64,1,1)") != std::string::npos;
}

// As many groups as the device suggests do run, and meet.
bool cooperation(sycl::queue &queue)
{
    const size_t group = 32;
    const size_t groups =
        kernel_named<Cooperates>(queue)
            .ext_oneapi_get_info<ext::info::kernel_queue_specific::max_num_work_groups>(
                queue, sycl::range<1>(group), 0);
    const size_t items = groups * group;
    int *values = zeros<int>(queue, 2 * items);
    const ext::launch_config together(sycl::nd_range<1>(items, group),
                                      ext::properties{ext::use_root_sync});
    ext::nd_launch<Cooperates>(queue, together, [=](sycl::nd_item<1> item) {
        const size_t i = item.get_global_id(0);
        values[i] = 1;
        sycl::group_barrier(item.ext_oneapi_get_root_group());
        values[items + i] = values[items - 1 - i];
    });
    queue.wait();
    return groups == 1 && std::count(values, values + 2 * items, 1) == 2 * static_cast<long>(items);
}

constexpr Check checks[] = {{"slow-kernel", slow_kernel},
                            {"slow-graph", slow_graph},
                            {"submission", submission},
                            {"several-queues", several_queues},
                            {"backlog", backlog},
                            {"profiling", profiling},
                            {"sub-group-product", sub_group_product},
                            {"sub-group-bits", sub_group_bits},
                            {"attributes", attributes},
                            {"cooperation", cooperation}};

} // namespace

int main(int argc, char **argv)
{
    return run_checks(checks, argc, argv);
}
