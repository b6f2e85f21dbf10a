// Prints how many fills and copies Intel's profiler, PTI, records of two and three.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <vector>

// Its package has no headers. A record begins with its kind, and 0 is success.
extern "C" {
int ptiViewSetCallbacks(void (*lend)(unsigned char **, size_t *),
                        void (*take_back)(unsigned char *, size_t, size_t));
int ptiViewGPULocalAvailable();
int ptiViewEnable(int kind);
int ptiViewDisable(int kind);
int ptiViewGetNextRecord(unsigned char *buffer, size_t used, int **record);
int ptiFlushAllViews();
}

constexpr int kernel_kind = 1, copy_kind = 8, fill_kind = 9;

static std::map<int, int> &records()
{
    static auto *counts = new std::map<int, int>;
    return *counts;
}

static void lend(unsigned char **buffer, size_t *size)
{
    *size = 1 << 20;
    *buffer = new unsigned char[*size];
}

static void take_back(unsigned char *buffer, size_t, size_t used)
{
    for (int *record = nullptr; used && ptiViewGetNextRecord(buffer, used, &record) == 0;)
        records()[*record]++;
    delete[] buffer;
}

int main()
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    std::vector<char> host(1 << 20);
    char *bytes = sycl::malloc_device<char>(host.size(), queue);
    int errors = ptiViewSetCallbacks(lend, take_back) | ptiViewGPULocalAvailable();
    for (const int kind : {kernel_kind, copy_kind, fill_kind})
        errors |= ptiViewEnable(kind);
    for (int i = 0; i < 2; i++)
        queue.memset(bytes, i, host.size());
    for (int i = 0; i < 3; i++)
        queue.memcpy(host.data(), bytes, host.size());
    queue.wait();
    for (const int kind : {kernel_kind, copy_kind, fill_kind})
        errors |= ptiViewDisable(kind);
    errors |= ptiFlushAllViews();
    std::printf("%d fills, %d copies\n", records()[fill_kind], records()[copy_kind]);
    return errors != 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
