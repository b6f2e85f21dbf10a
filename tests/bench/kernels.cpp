// kernels heavy: the milliseconds of the best of ten runs of a kernel that does much arithmetic.
// kernels small: the microseconds for each launch, in the best of ten batches of small kernels.
// kernels COUNT: the KiB that the process holds after a tenth of COUNT small launches, and after
// all.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <unistd.h>

template <typename Unit, typename Work> static double best_of_ten(Work work)
{
    double best = 1e18;
    for (int run = 0; run < 10; run++) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double, Unit> took = std::chrono::steady_clock::now() - start;
        best = std::min(best, took.count());
    }
    return best;
}

static double time_heavy_kernel(sycl::queue &queue)
{
    const size_t count = 1 << 20;
    auto *values = sycl::malloc_device<float>(count, queue);
    return best_of_ten<std::milli>([&] {
        queue.parallel_for(count, [=](sycl::id<1> i) {
            auto value = static_cast<float>(i);
            for (int step = 0; step < 200; step++)
                value = sycl::sin(value) + 1;
            values[i] = value;
        });
        queue.wait();
    });
}

static double time_small_kernels(sycl::queue &queue)
{
    const int count = 1024, launches = 2000;
    auto *values = sycl::malloc_device<int>(count, queue);
    return best_of_ten<std::micro>([&] {
               for (int i = 0; i < launches; i++)
                   queue.parallel_for(count, [=](sycl::id<1> at) { values[at] = i; });
               queue.wait();
           }) /
           launches;
}

static long resident_kib()
{
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * (getpagesize() / 1024);
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::property::queue::in_order{}};
    const std::string what = argc == 2 ? argv[1] : "heavy";
    if (what == "heavy" || what == "small") {
        std::printf("%.1f\n",
                    what == "heavy" ? time_heavy_kernel(queue) : time_small_kernels(queue));
        return 0;
    }
    const long count = std::stol(argv[1]);
    auto *launches = sycl::malloc_shared<long>(1, queue);
    *launches = 0;
    for (long i = 1; i <= count; i++) {
        queue.single_task([=] { ++*launches; });
        if (i % 1000 == 0)
            queue.wait();
        if (i == count / 10 || i == count)
            std::printf("%ld ", resident_kib());
    }
    queue.wait();
    std::puts("");
    return *launches == count ? 0 : 1;
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "failed: %s\n", error.what());
    return 1;
}
