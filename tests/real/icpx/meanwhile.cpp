// meanwhile NAME: forks, exits or shares memory while kernels run.
#include "gate.h"

#ifdef SYCL_LANGUAGE_VERSION // the linter reads C++ without Level Zero's headers
#include <level_zero/ze_api.h>
#endif
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

class InHandler;

namespace
{

// The handler is older than the engine, so it is among the last to run.
void fork_children(sycl::queue &queue)
{
    static bool is_child;
    (void)std::atexit([] { std::puts(is_child ? "child" : "parent"); });
    const Gate gate(queue);
    queue.single_task([=] { gate.pass(); });
    gate.wait_for_kernel();
    is_child = fork() == 0;
    if (is_child)
        std::exit(5);
    int status = 0;
    wait(&status);
    std::printf("%d\n", WEXITSTATUS(status));
    gate.open();
    queue.wait();
}

// Each kernel ends only once the next is queued, so the device is never at rest. A skipped one
// reaches no gate, which is why these are not Gates.
void keep_busy(sycl::queue &queue, std::atomic<int> &rounds, const std::atomic<bool> &stop)
{
    volatile int *allowed = sycl::malloc_shared<int>(1, queue);
    *allowed = 0;
    for (sycl::event last; !stop; rounds++) {
        const int round = rounds;
        const sycl::event next = queue.single_task([=] {
            while (*allowed <= round) {
            }
        });
        *allowed = round;
        last.wait();
        last = next;
    }
    *allowed = rounds;
    queue.wait();
}

// As the destructor of a static pool of threads does, a handler stops the thread.
void exit_beside_thread(sycl::queue &queue)
{
    static std::atomic<int> rounds;
    static std::atomic<bool> stop;
    static std::thread worker;
    (void)std::atexit([] {
        stop = true;
        worker.join();
        std::puts("joined");
    });
    worker = std::thread([&] { keep_busy(queue, rounds, stop); });
    while (rounds < 3)
        std::this_thread::yield();
    std::exit(0);
}

void launch_in_handlers(sycl::queue &queue)
{
    static sycl::queue *const lasting = &queue;
    static int *const shared = sycl::malloc_shared<int>(1, queue);
    const auto launch = [] {
        int *result = shared;
        *result = 0;
        lasting->single_task<InHandler>([=] { *result = 1; }).wait();
        std::printf("%d\n", *result);
    };
    (void)std::atexit(launch);
    launch();
    (void)std::atexit(launch);
    // The first large copy starts a thread of the simulator's, which has its own work at exit.
    constexpr size_t size = 8 << 20;
    queue.memset(sycl::malloc_device(size, queue), 1, size).wait();
    std::exit(0);
}

void share([[maybe_unused]] sycl::queue &queue, [[maybe_unused]] const void *memory)
{
#ifdef SYCL_LANGUAGE_VERSION
    ze_ipc_mem_handle_t handle;
    auto *context = sycl::get_native<sycl::backend::ext_oneapi_level_zero>(queue.get_context());
    std::printf("shared %d\n", zeMemGetIpcHandle(context, memory, &handle));
#endif
}

// One kernel counts in every page of a buffer, for as long as the host takes to share that buffer.
void share_beside_kernel(sycl::queue &queue)
{
    constexpr size_t pages = 4096, stride = 1024;
    int *counts = sycl::malloc_shared<int>(pages * stride, queue);
    volatile size_t *stop = sycl::malloc_shared<size_t>(2, queue), *steps = stop + 1;
    *stop = *steps = 0;
    queue.memset(counts, 0, pages * stride * sizeof *counts);
    queue.single_task([=] {
        for (size_t step = 0; !*stop; *steps = ++step)
            counts[step % pages * stride]++;
    });
    while (*steps < pages)
        std::this_thread::yield();
    share(queue, sycl::malloc_device(8 << 20, queue));
    share(queue, counts);
    share(queue, counts);
    *stop = 1;
    queue.wait_and_throw();
    size_t lost = *steps;
    for (size_t page = 0; page < pages; page++)
        lost -= counts[page * stride];
    std::printf("lost %zu\n", lost);
}

} // namespace

int main(int argc, char **argv)
try {
    const std::map<std::string, void (*)(sycl::queue &)> cases = {{"fork", fork_children},
                                                                  {"exit", exit_beside_thread},
                                                                  {"handlers", launch_in_handlers},
                                                                  {"share", share_beside_kernel}};
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    cases.at(argc == 2 ? argv[1] : "")(queue);
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
