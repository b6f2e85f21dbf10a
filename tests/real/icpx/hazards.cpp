// hazards NAME: does one thing that an engine does not do as a GPU would, or that loses a GPU.
#include "../../programs/put_kernel.h"
#include "gate.h"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>
#ifdef SYCL_LANGUAGE_VERSION // the linter cannot read ESIMD
#include <sycl/ext/intel/esimd.hpp>
#endif

#include <array>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

// Kernels' names, which the tests look for.
class Fill;
class LateFill;
class Vectors;
class WholeGrid;
class Meets;
class Asserts;
class Counts;
class Gathers;
class Tiles;
class FillsLater;
class UnawaitedFill;
class FillAtExit;
class FillInGraph;

namespace
{

using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

constexpr size_t mapped_size = 2 << 20;

void fill(sycl::queue &queue, char *bytes, size_t size)
{
    queue.parallel_for<Fill>(sycl::nd_range<1>(size, 64),
                             [=](sycl::nd_item<1> item) { bytes[item.get_global_id(0)] = 1; });
    queue.wait_and_throw();
}

// Shows that the program goes on, and that other kernels still run.
void print_a_result(sycl::queue &queue)
{
    char *bytes = sycl::malloc_shared<char>(64, queue);
    bytes[63] = 0;
    fill(queue, bytes, 64);
    std::printf("then %d\n", bytes[63]);
    (void)std::fflush(stdout);
}

char *map_half_a_reservation(sycl::queue &queue, ext::address_access_mode access)
{
    const uintptr_t start = ext::reserve_virtual_mem(2 * mapped_size, queue.get_context());
    static const auto *memory = new ext::physical_mem(queue, mapped_size);
    return static_cast<char *>(memory->map(start, mapped_size, access));
}

void overrun(sycl::queue &queue)
{
    fill(queue, map_half_a_reservation(queue, ext::address_access_mode::read_write),
         2 * mapped_size);
}

void read_only(sycl::queue &queue)
{
    fill(queue, map_half_a_reservation(queue, ext::address_access_mode::read), 64);
}

void unmapped(sycl::queue &queue)
{
    char *bytes = map_half_a_reservation(queue, ext::address_access_mode::read_write);
    fill(queue, bytes, 64);
    ext::unmap(bytes, mapped_size, queue.get_context());
    fill(queue, bytes, 64);
}

void null_pointer(sycl::queue &queue)
{
    fill(queue, nullptr, mapped_size);
}

// The host's next mapping would take the place of the freed memory, if that were vacant.
void freed(sycl::queue &queue)
{
    char *bytes = sycl::malloc_device<char>(8 * mapped_size, queue);
    sycl::free(bytes, queue);
    (void)mmap(bytes, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fill(queue, bytes, 64);
}

// It faults when the call that submitted it has long returned.
void late(sycl::queue &queue)
{
    const Gate gate(queue);
    char *bytes = map_half_a_reservation(queue, ext::address_access_mode::read_write);
    queue.single_task<LateFill>([=] {
        gate.pass();
        bytes[mapped_size] = 1;
    });
    gate.open();
    queue.wait_and_throw();
}

// The program forgets to wait before it unmaps.
void missing_wait(sycl::queue &queue)
{
    const Gate gate(queue);
    char *bytes = map_half_a_reservation(queue, ext::address_access_mode::read_write);
    queue.single_task([=] { gate.pass(); });
    queue.single_task<UnawaitedFill>([=] { bytes[0] = 1; });
    ext::unmap(bytes, mapped_size, queue.get_context());
    gate.open();
    queue.wait_and_throw();
}

// SYCL unmaps a graph's memory first, and only then waits for the graph.
void dropped_graph(sycl::queue &queue)
{
    const Gate gate(queue);
    std::thread opener;
    {
        ext::command_graph graph{queue};
        graph.begin_recording(queue);
        auto *bytes = static_cast<char *>(ext::async_malloc(queue, sycl::usm::alloc::device, 64));
        queue.single_task<FillInGraph>([=] {
            gate.pass();
            bytes[0] = 1;
        });
        ext::async_free(queue, bytes);
        graph.end_recording();
        auto executable = graph.finalize();
        queue.ext_oneapi_graph(executable);
        opener = std::thread([=] {
            while (access(bytes, F_OK) == 0 || errno != EFAULT)
                std::this_thread::yield();
            gate.open();
        });
    }
    opener.join();
    queue.wait_and_throw();
}

// The last of many kernels faults, and the program exits without a wait.
void at_exit(sycl::queue &queue)
{
    char *bytes = map_half_a_reservation(queue, ext::address_access_mode::read_write);
    for (size_t i = 0; i <= 1000; i++) {
        queue.single_task<FillAtExit>([=] { bytes[i / 1000 * mapped_size] = 1; });
        if (i == 0)
            queue.wait(); // an engine may take long over a first launch
    }
    std::exit(0);
}

void esimd(sycl::queue &queue)
{
#ifdef SYCL_LANGUAGE_VERSION
    int *values = sycl::malloc_shared<int>(16, queue);
    queue.single_task<Vectors>(
        [=]() SYCL_ESIMD_KERNEL { sycl::ext::intel::esimd::simd<int, 16>(0, 1).copy_to(values); });
#endif
    print_a_result(queue);
}

void root_barrier(sycl::queue &queue)
{
    int *values = sycl::malloc_shared<int>(128, queue);
    queue.parallel_for<WholeGrid>(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item) {
        values[item.get_global_id(0)] = 1;
        sycl::group_barrier(item.ext_oneapi_get_root_group());
        values[64 + item.get_global_id(0)] = values[63 - item.get_global_id(0)];
    });
    print_a_result(queue);
}

void cooperative(sycl::queue &queue)
{
    const ext::properties together{ext::use_root_sync};
    int *arrived = sycl::malloc_shared<int>(1, queue);
    *arrived = 0;
    ext::nd_launch<Meets>(queue, ext::launch_config(sycl::nd_range<1>(16, 1), together),
                          [=](sycl::nd_item<1>) {
                              const counter count(*arrived);
                              count++;
                              while (count.load() < 16) {
                              }
                          });
    print_a_result(queue);
}

// Nothing in the launch shows that its groups wait for each other.
void gathering(sycl::queue &queue)
{
    constexpr int groups = 1 << 16;
    int *arrived = sycl::malloc_shared<int>(1, queue);
    *arrived = 0;
    queue.parallel_for<Gathers>(sycl::nd_range<1>(groups, 1), [=](sycl::nd_item<1>) {
        counter(*arrived)++;
        while (counter(*arrived).load() < groups) {
        }
    });
    queue.wait();
}

// Counts a group's work-items by sub-groups, the last of which may be partial.
void sub_groups(sycl::queue &queue)
{
    int *total = sycl::malloc_shared<int>(1, queue);
    for (const sycl::range<2> group :
         {sycl::range<2>(1, 16), {1, 32}, {1, 48}, {1, 64}, {8, 8}, {3, 20}}) {
        *total = 0;
        queue.parallel_for<Counts>(sycl::nd_range<2>(group, group), [=](sycl::nd_item<2> item) {
            const int size = sycl::reduce_over_group(item.get_sub_group(), 1, sycl::plus<>());
            if (item.get_sub_group().leader())
                counter(*total) += size;
        });
        queue.wait();
        std::printf("%d\n", *total);
    }
}

// On a GPU, a sub-group goes on from one row of its group to the next.
void tiles(sycl::queue &queue)
{
    int *sizes = sycl::malloc_shared<int>(64, queue);
    *sizes = 0;
    // NOLINTBEGIN(clang-diagnostic-unknown-attributes): only a SYCL compiler knows it
    queue.parallel_for<Tiles>(sycl::nd_range<2>({8, 8}, {8, 8}),
                              [=](sycl::nd_item<2> item) [[sycl::reqd_sub_group_size(16)]] {
                                  sizes[item.get_local_linear_id()] = sycl::reduce_over_group(
                                      item.get_sub_group(), 1, sycl::plus<>());
                              });
    // NOLINTEND(clang-diagnostic-unknown-attributes)
    queue.wait();
    std::printf("%d\n", *sizes);
}

void assertion(sycl::queue &queue)
{
    for (const int number : {1, 0}) {
        queue.single_task<Asserts>([=] { assert(number == 1); });
        print_a_result(queue);
    }
}

void bundle(sycl::queue &queue)
{
    const auto *bytes = reinterpret_cast<const std::byte *>(put_kernel);
    auto source = ext::create_kernel_bundle_from_source(
        queue.get_context(), ext::source_language::spirv,
        std::vector<std::byte>(bytes, bytes + sizeof put_kernel));
    auto built = ext::build(source);
    auto *place = sycl::malloc_shared<uint32_t>(1, queue);
    *place = 0;
    queue.submit([&](sycl::handler &handler) {
        handler.set_args(place, 42U);
        handler.single_task(built.ext_oneapi_get_kernel("put"));
    });
    queue.wait();
    std::printf("put %u\n", *place);
}

void forked(sycl::queue &queue)
{
    print_a_result(queue);
    if (fork() == 0) {
        print_a_result(queue);
        _exit(0);
    }
    wait(nullptr);
}

std::array<void (*)(int), NSIG> all_handlers()
{
    std::array<void (*)(int), NSIG> handlers{};
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        handlers[number] = action.sa_handler;
    }
    return handlers;
}

// The kernel is running when this returns, and runs until the gate is opened.
Gate start_endless_kernel(sycl::queue &queue)
{
    const Gate gate(queue);
    queue.single_task([=] { gate.pass(); });
    gate.wait_for_kernel();
    return gate;
}

// The memory is kept for the first kernel's sake, and must go when that ends.
void freed_meanwhile(sycl::queue &queue)
{
    char *bytes = sycl::malloc_device<char>(8 * mapped_size, queue);
    const Gate gate = start_endless_kernel(queue);
    sycl::free(bytes, queue);
    gate.open();
    queue.wait();
    fill(queue, bytes, 64);
}

// As a garbage collector does, the host handles a fault of its own while the kernel runs.
void after_hosts_fault(sycl::queue &queue)
{
    static void *page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int number, siginfo_t *info, void *) {
        if (info->si_addr != page || mprotect(page, 1, PROT_WRITE) != 0)
            _exit(number);
    };
    sigaction(SIGSEGV, &action, nullptr);
    const Gate gate(queue);
    char *volatile *nowhere = sycl::malloc_shared<char *>(1, queue);
    *nowhere = nullptr;
    queue.single_task<FillsLater>([=] {
        gate.pass();
        (*nowhere)[1] = 1;
    });
    gate.wait_for_kernel();
    *static_cast<volatile char *>(page) = 1;
    gate.open();
    queue.wait_and_throw();
}

void exit_early(sycl::queue &queue)
{
    start_endless_kernel(queue);
    std::exit(7);
}

// The program's own fault, while a kernel runs, must reach the program's own handler.
void handlers(sycl::queue &queue)
{
    for (const int number : {SIGINT, SIGSEGV})
        (void)std::signal(number, [](int caught) { _exit(caught); });
    const auto before = all_handlers();
    print_a_result(queue);
    std::puts(all_handlers() == before ? "kept" : "changed");
    (void)std::fflush(stdout);

    start_endless_kernel(queue);
    std::thread([&] { *static_cast<volatile char *>(sycl::malloc_host(0, queue)) = 1; }).join();
}

// As crash reporters do, this installs a handler that calls the one that it replaced.
template <char name> void chain_a_handler(sycl::queue &queue)
{
    static struct sigaction replaced;
    static volatile sig_atomic_t was_called;
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int number, siginfo_t *info, void *context) {
        const char letter = name;
        if (was_called || write(STDOUT_FILENO, &letter, 1) != 1)
            _exit(1);
        was_called = 1;
        replaced.sa_sigaction(number, info, context);
    };
    const Gate gate = start_endless_kernel(queue);
    sigaction(SIGSEGV, &action, &replaced);
    gate.open();
    queue.wait();
}

void chained(sycl::queue &queue)
{
    (void)std::signal(SIGSEGV, [](int caught) { _exit(caught); });
    chain_a_handler<'A'>(queue);
    chain_a_handler<'B'>(queue);
    *static_cast<volatile char *>(sycl::malloc_host(0, queue)) = 1;
}

} // namespace

int main(int argc, char **argv)
try {
    const std::map<std::string, void (*)(sycl::queue &)> hazards = {
        {"overrun", overrun},
        {"read-only", read_only},
        {"unmapped", unmapped},
        {"null", null_pointer},
        {"esimd", esimd},
        {"root-barrier", root_barrier},
        {"assertion", assertion},
        {"fork", forked},
        {"handlers", handlers},
        {"cooperative", cooperative},
        {"bundle", bundle},
        {"late", late},
        {"missing-wait", missing_wait},
        {"dropped-graph", dropped_graph},
        {"at-exit", at_exit},
        {"exit", exit_early},
        {"freed", freed},
        {"gathering", gathering},
        {"sub-groups", sub_groups},
        {"chained", chained},
        {"tiles", tiles},
        {"freed-meanwhile", freed_meanwhile},
        {"after-hosts-fault", after_hosts_fault}};
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    hazards.at(argc == 2 ? argv[1] : "")(queue);
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
