// What the programs share that run named checks, and print whether each was right.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

constexpr size_t count = 4096;

template <typename T> T *zeros(sycl::queue &queue, size_t length = count)
{
    T *values = sycl::malloc_shared<T>(length, queue);
    std::fill_n(values, length, T{});
    return values;
}

template <typename T, typename Expected> bool each_is(const T *values, Expected expected)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != static_cast<T>(expected(i)))
            return false;
    return true;
}

struct Check {
    const char *name;
    bool (*passes)(sycl::queue &);
};

// Runs those that the arguments name, or all, and gives the program's status.
template <size_t size> int run_checks(const Check (&checks)[size], int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    const std::vector<std::string> names(argv + 1, argv + argc);
    bool all_right = true;
    for (const Check &check : checks) {
        if (!names.empty() && std::find(names.begin(), names.end(), check.name) == names.end())
            continue;
        const bool right = check.passes(queue);
        std::printf("%s %s\n", check.name, right ? "right" : "WRONG");
        (void)std::fflush(stdout);
        all_right &= right;
    }
    return all_right ? 0 : 1;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
