// results [CHECK...]: runs each kind of kernel, or those named, and prints whether it was right.
#include "checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <thread>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

namespace
{

template <typename T>
using device_atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

bool usm(sycl::queue &queue)
{
    int *on_device = sycl::malloc_device<int>(count, queue);
    int *on_host = sycl::malloc_host<int>(count, queue);
    queue.fill(on_device, 3, count);
    queue.parallel_for(sycl::range<3>(8, 16, count / 128), [=](sycl::item<3> item) {
        on_host[item.get_linear_id()] =
            on_device[item.get_linear_id()] * static_cast<int>(item.get_linear_id());
    });
    queue.wait();
    return each_is(on_host, [](size_t i) { return 3 * i; });
}

// Each is passed by value, and has padding of its own.
bool arguments(sycl::queue &queue)
{
    struct Padded {
        char small;
        double large;
        std::array<short, 3> odd;
        sycl::float3 vector;
    };
    const Padded padded{1, 20, {0, 0, 300}, {0, 0, 4000}};
    const bool flag = true;
    const sycl::half half = 0.5;
    const int *nothing = nullptr;
    auto *sum = zeros<double>(queue, 1);
    queue.single_task([=] {
        *sum = padded.small + padded.large + padded.odd[2] + padded.vector.z() + half;
        *sum *= flag && !nothing ? 2 : 0;
    });
    queue.wait();
    return *sum == 8643;
}

bool buffers(sycl::queue &queue)
{
    std::vector<int> values(count, 1);
    {
        sycl::buffer<int, 2> buffer(values.data(), sycl::range<2>(count / 64, 64));
        for (int pass = 0; pass < 2; pass++)
            queue.submit([&](sycl::handler &handler) {
                const sycl::accessor grid(buffer, handler, sycl::read_write);
                handler.parallel_for(buffer.get_range(), [=](sycl::id<2> at) {
                    grid[at] += static_cast<int>(at[0] * 64 + at[1]);
                });
            });
    }
    return each_is(values.data(), [](size_t i) { return 1 + 2 * i; });
}

bool local_memory(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    queue.submit([&](sycl::handler &handler) {
        const sycl::local_accessor<int> shared(64, handler);
        handler.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> item) {
            shared[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
            sycl::group_barrier(item.get_group());
            values[item.get_global_id(0)] = shared[63 - item.get_local_id(0)];
        });
    });
    queue.wait();
    return each_is(values, [](size_t i) { return i ^ 63U; });
}

bool reductions(sycl::queue &queue)
{
    auto *sum = zeros<double>(queue, 1);
    auto *most = zeros<int>(queue, 1);
    queue.parallel_for(sycl::range<1>(100003), sycl::reduction(sum, sycl::plus<>()),
                       [=](sycl::id<1> i, auto &partial) { partial += static_cast<double>(i); });
    queue.parallel_for(sycl::range<1>(count), sycl::reduction(most, sycl::maximum<>()),
                       [=](sycl::id<1> i, auto &partial) { partial.combine(i % 1000); });
    queue.wait();
    return *sum == 100003.0 * 100002 / 2 && *most == 999;
}

bool atomics(sycl::queue &queue)
{
    auto *total = zeros<uint64_t>(queue, 1);
    auto *halves = zeros<float>(queue, 1);
    queue.parallel_for(100 * count, [=](sycl::id<1> i) {
        device_atomic<uint64_t>(*total) += i;
        device_atomic<float>(*halves) += 0.5F;
    });
    queue.wait();
    return *total == 100 * count * (100 * count - 1) / 2 && *halves == 50 * count;
}

constexpr sycl::specialization_id<char> narrow(1);
constexpr sycl::specialization_id<double> wide(1);
constexpr sycl::specialization_id<bool> negate(false);

bool constants(sycl::queue &queue)
{
    auto *results = zeros<double>(queue, 2);
    for (int pass = 0; pass < 2; pass++)
        queue.submit([&](sycl::handler &handler) {
            if (pass == 1) {
                handler.set_specialization_constant<narrow>(-3);
                handler.set_specialization_constant<wide>(0.1);
                handler.set_specialization_constant<negate>(true);
            }
            handler.single_task([=](sycl::kernel_handler given) {
                const double product = given.get_specialization_constant<narrow>() *
                                       given.get_specialization_constant<wide>();
                results[pass] = given.get_specialization_constant<negate>() ? -product : product;
            });
        });
    queue.wait();
    return results[0] == 1 && results[1] == 3 * 0.1;
}

template <int size> bool has_sub_groups_of(sycl::queue &queue)
{
    int *sums = zeros<int>(queue);
    // NOLINTBEGIN(clang-diagnostic-unknown-attributes): only a SYCL compiler knows it
    queue.parallel_for(sycl::nd_range<1>(count, 64),
                       [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(size)]] {
                           sums[item.get_global_id(0)] =
                               sycl::reduce_over_group(item.get_sub_group(), 1, sycl::plus<>());
                       });
    // NOLINTEND(clang-diagnostic-unknown-attributes)
    queue.wait();
    return each_is(sums, [](size_t) { return size; });
}

bool required_sub_groups(sycl::queue &queue)
{
    return has_sub_groups_of<16>(queue) && has_sub_groups_of<32>(queue);
}

class AnySubGroup;

// Programs size their arrays by what the runtime says of a kernel.
bool stated_sub_groups(sycl::queue &queue)
{
    const auto bundle =
        sycl::get_kernel_bundle<AnySubGroup, sycl::bundle_state::executable>(queue.get_context());
    const uint32_t stated =
        bundle.get_kernel<AnySubGroup>()
            .get_info<sycl::info::kernel_device_specific::max_sub_group_size>(queue.get_device());
    auto *sizes = zeros<uint32_t>(queue);
    queue.parallel_for<AnySubGroup>(sycl::nd_range<1>(count, 128), [=](sycl::nd_item<1> item) {
        sizes[item.get_global_id(0)] = item.get_sub_group().get_max_local_range()[0];
    });
    queue.wait();
    return each_is(sizes, [=](size_t) { return stated; });
}

bool graphs(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    ext::command_graph graph(queue.get_context(), queue.get_device());
    graph.begin_recording(queue);
    for (int step = 1; step <= 2; step++)
        queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = 2 * values[i] + step; });
    graph.end_recording();
    auto executable = graph.finalize();
    for (int replay = 0; replay < 3; replay++)
        queue.ext_oneapi_graph(executable);
    queue.wait();
    return each_is(values, [](size_t) { return 84; });
}

// The bytes are written through one address, and read through another.
bool virtual_memory(sycl::queue &queue)
{
    const size_t size = 2 << 20;
    const sycl::context context = queue.get_context();
    const uintptr_t start = ext::reserve_virtual_mem(2 * size, context);
    const ext::physical_mem memory(queue, size);
    int *first = static_cast<int *>(memory.map(start, size, ext::address_access_mode::read_write));
    queue.parallel_for(count, [=](sycl::id<1> i) { first[i] = 7 * static_cast<int>(i); }).wait();
    ext::unmap(first, size, context);
    const int *second =
        static_cast<int *>(memory.map(start + size, size, ext::address_access_mode::read));
    int *values = zeros<int>(queue);
    queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = second[i] + 1; }).wait();
    ext::unmap(second, size, context);
    ext::free_virtual_mem(start, 2 * size, context);
    return each_is(values, [](size_t i) { return 7 * i + 1; });
}

// These come from SYCL's device libraries, which it links to the program's module.
bool libraries(sycl::queue &queue)
{
    auto *values = zeros<float>(queue, 2);
    values[0] = values[1] = 3;
    queue.single_task([=] {
        values[0] = std::hypot(values[0], 4.0F);
        values[1] = sycl::ext::oneapi::bfloat16(values[1] + 0.001F);
    });
    queue.wait();
    return std::abs(values[0] - 5) < 1e-5 && values[1] == 3;
}

// A GPU gives some number, and goes on.
bool division_by_zero(sycl::queue &queue)
{
    int *values = zeros<int>(queue, 3);
    queue.single_task([=] {
        values[1] = 5 / values[0];
        values[2] = 1;
    });
    queue.wait();
    return values[2] == 1;
}

// The memory that the second kernel reads is freed while it waits its turn.
bool waiting_for_the_host(sycl::queue &queue)
{
    int *flags = zeros<int>(queue, 2);
    int *large = zeros<int>(queue, 20 << 20);
    *large = 5;
    queue.single_task([=] {
        while (device_atomic<int>(flags[0]).load() == 0) {
        }
    });
    queue.single_task([=] { flags[1] = *large; });
    sycl::free(large, queue);
    __atomic_store_n(flags, 1, __ATOMIC_RELEASE);
    queue.wait();
    return flags[1] == 5;
}

// Each thread has a queue of its own, which only events keep in order.
bool threads(sycl::queue &queue)
{
    constexpr int thread_count = 4, launches = 200;
    int *values = zeros<int>(queue);
    std::array<std::thread, thread_count> all;
    for (int number = 0; number < thread_count; number++)
        all[number] = std::thread([&queue, part = values + number * count / thread_count] {
            sycl::queue own(queue.get_context(), queue.get_device());
            sycl::event last;
            for (int launch = 0; launch < launches; launch++)
                last = own.parallel_for(count / thread_count, last,
                                        [=](sycl::id<1> i) { part[i] += part[i] == launch; });
            last.wait();
        });
    for (std::thread &thread : all)
        thread.join();
    return each_is(values, [](size_t) { return launches; });
}

constexpr Check checks[] = {{"usm", usm},
                            {"arguments", arguments},
                            {"buffers", buffers},
                            {"local-memory", local_memory},
                            {"reductions", reductions},
                            {"atomics", atomics},
                            {"constants", constants},
                            {"required-sub-groups", required_sub_groups},
                            {"stated-sub-groups", stated_sub_groups},
                            {"graphs", graphs},
                            {"virtual-memory", virtual_memory},
                            {"libraries", libraries},
                            {"threads", threads},
                            {"division-by-zero", division_by_zero},
                            {"waiting-for-the-host", waiting_for_the_host}};

} // namespace

int main(int argc, char **argv)
{
    return run_checks(checks, argc, argv);
}
