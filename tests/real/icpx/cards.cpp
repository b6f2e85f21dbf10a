// cards [CHECK...]: work on two cards, each of which has 256 MiB.
#include "checks.h"

namespace
{

struct Pair {
    std::vector<sycl::device> devices = sycl::device::get_devices(sycl::info::device_type::gpu);
    sycl::queue one{devices.at(0), sycl::property::queue::in_order{}};
    sycl::queue other{devices.at(1), sycl::property::queue::in_order{}};
};

bool copies(sycl::queue &)
{
    Pair pair;
    int *here = sycl::malloc_device<int>(count, pair.one);
    int *there = sycl::malloc_device<int>(count, pair.other);
    std::vector<int> values(count);
    const sycl::event made =
        pair.one.parallel_for(count, [=](size_t i) { here[i] = static_cast<int>(i); });
    pair.other.copy(here, there, count, made);
    pair.other.parallel_for(count, [=](size_t i) { there[i] *= 2; });
    pair.other.copy(there, values.data(), count).wait();
    return each_is(values.data(), [](size_t i) { return 2 * i; });
}

bool peer_access(sycl::queue &)
{
    Pair pair;
    if (!pair.devices[1].ext_oneapi_can_access_peer(pair.devices[0]))
        return false;
    pair.devices[1].ext_oneapi_enable_peer_access(pair.devices[0]);
    int *here = sycl::malloc_device<int>(count, pair.one), *values = zeros<int>(pair.other);
    const sycl::event filled = pair.one.fill(here, 5, count);
    pair.other.parallel_for(count, filled, [=](size_t i) { values[i] = here[i]; }).wait();
    return each_is(values, [](size_t) { return 5; }) &&
           sycl::get_pointer_device(here, pair.other.get_context()) == pair.devices[0];
}

bool buffers(sycl::queue &)
{
    Pair pair;
    std::vector<int> values(count, 1);
    {
        sycl::buffer buffer(values);
        for (sycl::queue *queue : {&pair.one, &pair.other, &pair.one})
            queue->submit([&](sycl::handler &handler) {
                const sycl::accessor each(buffer, handler);
                handler.parallel_for(count, [=](size_t i) { each[i] *= 3; });
            });
    }
    return each_is(values.data(), [](size_t) { return 27; });
}

bool accounts(sycl::queue &)
{
    Pair pair;
    const size_t size = 200 << 20;
    const auto free_on = [&](size_t card) {
        return pair.devices[card].get_info<sycl::ext::intel::info::device::free_memory>();
    };
    const uint64_t before[] = {free_on(0), free_on(1)};
    const bool fits = sycl::malloc_device(size, pair.one) != nullptr;
    const bool is_counted = free_on(0) == before[0] - size && free_on(1) == before[1];
    return fits && is_counted && sycl::malloc_device(size, pair.one) == nullptr &&
           sycl::malloc_device(size, pair.other) != nullptr;
}

constexpr Check checks[] = {
    {"copies", copies}, {"peer-access", peer_access}, {"buffers", buffers}, {"accounts", accounts}};

} // namespace

int main(int argc, char **argv)
{
    return run_checks(checks, argc, argv);
}
