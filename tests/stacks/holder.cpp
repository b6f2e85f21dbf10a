// A healthy program that leaves memory allocated at its end, from functions of many kinds. With an
// argument it also meets the bug.
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// As in tests/programs/gpu.h, which is not C++.
extern "C" {
extern struct {
    void *driver, *device, *context;
} gpu;
void gpu_open(uint32_t driver_index);
int gpu_cycle(size_t size);
int zeMemAllocDevice(void *context, const void *description, size_t size, size_t alignment,
                     void *device, void **address);
}

#define HOLD(mebibytes)                                                                            \
    do {                                                                                           \
        static const uint64_t description[4] = {};                                                 \
        void *held = nullptr;                                                                      \
        if (zeMemAllocDevice(gpu.context, description, size_t{mebibytes} << 20, 0, gpu.device,     \
                             &held))                                                               \
            abort();                                                                               \
    } while (false)

namespace model
{
template <typename Key> struct Layers {
    __attribute__((noinline)) void load(const std::map<Key, std::vector<std::string>> &names);
};

template <typename Key> void Layers<Key>::load(const std::map<Key, std::vector<std::string>> &names)
{
    if (names.empty())
        HOLD(900);
}
template struct Layers<int>;

inline void make_cache()
{
    HOLD(800);
}
} // namespace model

[[gnu::cold, gnu::noinline]] static void be_rare()
{
    __asm__ volatile("");
}

// gcc moves the rare branch of these two to a symbol of its own, such as make_grid.cold.
extern "C" __attribute__((noinline)) void make_grid(int count)
{
    if (count > 0) {
        be_rare();
        HOLD(700);
    }
}

__attribute__((noinline)) void make_mesh(int count)
{
    if (count > 0) {
        be_rare();
        HOLD(600);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    gpu_open(0);
    model::Layers<int>().load({});
    model::make_cache();
    make_grid(argc);
    make_mesh(argc);
    return argc > 1 && gpu_cycle(5 << 20) == 0;
}
