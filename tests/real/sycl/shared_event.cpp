// A parent signals a shared event again and again, each time behind a fill that its child checks.
#include <sycl/sycl.hpp>

#include <cstdio>

#if __has_include(<sycl/ext/oneapi/experimental/ipc_event.hpp>) // from SYCL 2026 on
#include <sycl/ext/oneapi/experimental/ipc_event.hpp>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ext = sycl::ext::oneapi::experimental;

constexpr size_t size = 64 << 20;
constexpr char rounds = 5;
static int down[2], up[2];

static void must(bool has_passed, const char *what)
{
    if (!has_passed)
        throw std::runtime_error(what);
}

static void signal_fills(sycl::queue &queue, char *bytes)
{
    sycl::event event =
        ext::make_event(queue.get_context(), ext::properties{ext::enable_ipc{true}});
    const ext::ipc::handle_data_t name = ext::ipc::event::get(event).data();
    must(write(down[1], name.data(), name.size()) > 0, "sending the event");
    for (char round = 1, answer; read(up[0], &answer, 1) == 1; round++) {
        queue.memset(bytes, round, size);
        ext::enqueue_signal_event(queue, event);
        must(write(down[1], &round, 1) == 1, "telling of a round");
    }
    queue.memset(bytes, 0, size);
    queue.get_device().ext_oneapi_wait();
    must(bytes[size - 1] == 0, "waiting for the device");
}

static void check_fills(sycl::queue &queue, const char *bytes)
{
    ext::ipc::handle_data_t name(1024);
    name.resize(read(down[0], name.data(), name.size()));
    sycl::event event = ext::ipc::event::open(name, queue.get_context());
    for (char round = 0; round < rounds;) {
        char last = 0;
        must(write(up[1], &round, 1) == 1 && read(down[0], &round, 1) == 1, "hearing of a round");
        ext::enqueue_wait_event(queue, event);
        queue.memcpy(&last, bytes + size - 1, 1).wait();
        must(last == round, "waiting for the event");
    }
}

int main()
try {
    auto *bytes = static_cast<char *>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    must(pipe(down) == 0 && pipe(up) == 0, "pipe");
    const bool is_child = fork() == 0;
    close(is_child ? down[1] : up[1]);
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    if (is_child) {
        check_fills(queue, bytes);
        return 0;
    }
    signal_fills(queue, bytes);
    int status = 0;
    must(wait(&status) > 0 && status == 0, "the child");
    std::puts("ok");
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
#endif
