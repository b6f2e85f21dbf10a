// Prints what SYCL says of the first GPU, as lines of a name and a value.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <iostream>

#define SHOW(name)                                                                                 \
    std::cout << "sycl." #name " " << device.get_info<sycl::info::device::name>() << '\n'

// What an aspect promises can be asked for.
template <typename Information>
static void ask(const sycl::device &device, sycl::aspect aspect, const char *name)
try {
    if (device.has(aspect))
        (void)device.get_info<Information>();
} catch (const sycl::exception &) {
    std::cout << "fails." << name << " 1\n";
}

#define ASK(aspect_name, name)                                                                     \
    ask<sycl::ext::intel::info::device::name>(device, sycl::aspect::ext_intel_##aspect_name, #name)

static void ask_for_all(const sycl::device &device)
{
    ASK(pci_address, pci_address);
    ASK(gpu_eu_count, gpu_eu_count);
    ASK(gpu_eu_simd_width, gpu_eu_simd_width);
    ASK(gpu_slices, gpu_slices);
    ASK(gpu_subslices_per_slice, gpu_subslices_per_slice);
    ASK(gpu_eu_count_per_subslice, gpu_eu_count_per_subslice);
    ASK(gpu_hw_threads_per_eu, gpu_hw_threads_per_eu);
    ASK(max_mem_bandwidth, max_mem_bandwidth);
    ASK(device_info_uuid, uuid);
    ASK(device_info_luid, luid);
    ASK(device_info_node_mask, node_mask);
    ASK(device_id, device_id);
    ASK(free_memory, free_memory);
    ASK(memory_clock_rate, memory_clock_rate);
    ASK(memory_bus_width, memory_bus_width);
    ASK(current_clock_throttle_reasons, current_clock_throttle_reasons);
    ASK(fan_speed, fan_speed);
    ASK(power_limits, max_power_limit);
}

int main()
try {
    const sycl::device device{sycl::gpu_selector_v};
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): the name is that of SYCL's own list
#define __SYCL_ASPECT(name, number)                                                                \
    std::cout << "aspect." #name " " << device.has(sycl::aspect::name) << '\n';
#include <sycl/info/aspects.def>
    ask_for_all(device);
    SHOW(max_compute_units);
    SHOW(max_work_group_size);
    SHOW(max_num_sub_groups);
    SHOW(max_mem_alloc_size);
    SHOW(global_mem_size);
    SHOW(local_mem_size);
    SHOW(partition_max_sub_devices);
    const std::string adapter = device.get_platform().get_info<sycl::info::platform::name>();
    std::cout << "sycl.adapter " << adapter << '\n';
    return 0;
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "failed: %s\n", error.what());
    return 1;
}
