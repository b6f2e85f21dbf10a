// all_reduce COUNT...: two ranks, each with a card of its own, sum buffers through oneCCL.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

// oneCCL's C interface, whose headers come in a package of 200 MB. Each call gives 0 for success.
struct Id {
    char bytes[4096];
};
extern "C" {
int onecclGetUniqueId(Id *id);
int onecclSetDevice(uint32_t index);
int onecclCommInitRank(void **ranks, size_t count, Id id, int rank);
int onecclAllReduce(void *given, void *results, size_t count, int type, int operation, void *ranks,
                    sycl::queue *queue);
int onecclCommDestroy(void *ranks);
}
constexpr int float_type = 7, sum = 0;

static void must(bool has_passed, const char *what)
{
    if (!has_passed)
        throw std::runtime_error(what);
}

static bool sums_are_right(void *ranks, int rank, sycl::queue &queue, size_t count)
{
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = static_cast<float>((rank + 1) * (i % 1000));
    auto *given = sycl::malloc_device<float>(count, queue);
    auto *sums = sycl::malloc_device<float>(count, queue);
    queue.copy(values.data(), given, count).wait();
    must(onecclAllReduce(given, sums, count, float_type, sum, ranks, &queue) == 0, "all-reduce");
    queue.copy(sums, values.data(), count).wait();
    for (size_t i = 0; i < count; i++)
        if (values[i] != static_cast<float>(3 * (i % 1000)))
            return false;
    return true;
}

// Rank 0 makes the id by which the two find each other, and sends it down the pipe.
static void *join(int rank, const int pipe_ends[2])
{
    Id id;
    if (rank == 0)
        must(onecclGetUniqueId(&id) == 0 && write(pipe_ends[1], &id, sizeof id) == sizeof id,
             "sending the id");
    else
        must(read(pipe_ends[0], &id, sizeof id) == sizeof id, "receiving the id");
    void *ranks = nullptr;
    must(onecclSetDevice(rank) == 0 && onecclCommInitRank(&ranks, 2, id, rank) == 0, "joining");
    return ranks;
}

int main(int argc, char **argv)
try {
    int pipe_ends[2], status = 0;
    must(pipe(pipe_ends) == 0, "pipe");
    const int rank = fork() == 0;
    close(pipe_ends[rank]);
    setenv("CCL_LOCAL_RANK", std::to_string(rank).c_str(), 1);
    sycl::queue queue{sycl::device::get_devices(sycl::info::device_type::gpu).at(rank),
                      sycl::property::queue::in_order{}};
    void *ranks = join(rank, pipe_ends);
    for (int i = 1; i < argc; i++) {
        const bool is_right = sums_are_right(ranks, rank, queue, std::stoul(argv[i]));
        std::printf("%s on rank %d %s\n", argv[i], rank, is_right ? "right" : "WRONG");
        (void)std::fflush(stdout);
    }
    must(onecclCommDestroy(ranks) == 0, "leaving");
    return rank == 0 && (wait(&status) < 0 || status != 0);
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
