// plugin_race PATH: one thread is in malloc_device while another loads on_load.so from PATH, whose
// constructor calls malloc_device too. The first holds the allocator's lock and the second the
// dynamic linker's, so they deadlock if an allocation waits for the dynamic linker.
#include "on_load.h"

#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <future>
#include <thread>

static sycl::queue *queue;
static std::promise<void> *is_loading;

static void *allocate(size_t mebibytes)
{
    return sycl::malloc_device(mebibytes << 20U, *queue);
}

void while_loading(void)
{
    is_loading->set_value();
    std::this_thread::sleep_for(std::chrono::milliseconds(300)); // so that the other goes first
    std::puts(allocate(3) ? "the plugin has allocated" : "the plugin has failed");
}

int main(int argc, char **argv)
try {
    static sycl::queue main_queue{sycl::gpu_selector_v};
    static std::promise<void> loading;
    queue = &main_queue;
    is_loading = &loading;
    // SYCL itself loads libraries at its first allocation.
    if (argc != 2 || !sycl::malloc_device(1, main_queue))
        return 2;
    std::future<void *> plugin = std::async(std::launch::async, dlopen, argv[1], RTLD_NOW);
    loading.get_future().wait();
    const void *memory = allocate(3);
    return plugin.get() && memory ? 0 : 1;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
