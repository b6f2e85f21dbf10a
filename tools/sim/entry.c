/* All that the simulator exports: the getters through which the loader takes its tables. */
#include "sim/entry.h"

#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>

static struct slot {
    const char *table;
    size_t offset;
    uint32_t since;
    void *function;
} slots[320], *slots_end = slots;

void sim_enter(const char *table, size_t offset, uint32_t since, void *function)
{
    *slots_end++ = (struct slot){table, offset, ZE_MAKE_VERSION(1, since), function};
}

ze_result_t sim_accept(void)
{
    return ZE_RESULT_SUCCESS;
}

ze_result_t sim_free(void *object)
{
    free(object);
    return ZE_RESULT_SUCCESS;
}

uint32_t sim_list(uint32_t *count, const void *items, uint32_t available)
{
    const bool only_counting = *count == 0 || !items;
    if (only_counting || *count > available)
        *count = available;
    return only_counting ? 0 : *count;
}

ze_result_t sim_put_string(const char *string, size_t *size, char *copy)
{
    if (copy && *size) {
        struct text text = text_over(copy, *size);
        text_puts(&text, string);
    }
    *size = strlen(string) + 1;
    return ZE_RESULT_SUCCESS;
}

/* The version says how long the loader's table is. */
static ze_result_t fill(const char *name, ze_api_version_t version, char *table)
{
    for (const struct slot *slot = slots; table && slot < slots_end; slot++)
        if (strcmp(slot->table, name) == 0 && (uint32_t)version >= slot->since)
            memcpy(table + slot->offset, &slot->function, sizeof slot->function);
    return table ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_NULL_POINTER;
}

/* The getters are named for the assembler, since headers differ in which of them they declare. */
#define GETTER(prefix, name, table)                                                                \
    EXPORT ze_result_t get_##prefix##name(ze_api_version_t version, void *entries) __asm__(        \
        #prefix "Get" #name "ProcAddrTable");                                                      \
    ze_result_t get_##prefix##name(ze_api_version_t version, void *entries)                        \
    {                                                                                              \
        return fill(#prefix "_" #table, version, entries);                                         \
    }
/* Loaders refuse a driver that lacks one of these getters, but answer for an empty entry. */
#define EMPTY(prefix, name) GETTER(prefix, name, none)

/* clang-format off */
GETTER(ze, Global, global) GETTER(ze, Driver, driver) GETTER(ze, Device, device)
GETTER(ze, Context, context) GETTER(ze, Mem, mem) GETTER(ze, VirtualMem, virtual_mem)
GETTER(ze, PhysicalMem, physical_mem) GETTER(ze, CommandQueue, command_queue)
GETTER(ze, CommandList, command_list) GETTER(ze, CommandListExp, command_list_exp)
GETTER(ze, Module, module) GETTER(ze, ModuleBuildLog, module_build_log) GETTER(ze, Kernel, kernel)
GETTER(ze, KernelExp, kernel_exp) GETTER(ze, EventPool, event_pool) GETTER(ze, Event, event)
GETTER(ze, Fence, fence) GETTER(zes, Global, global) GETTER(zes, Driver, driver)
GETTER(zes, DriverExp, driver_exp) GETTER(zes, Device, device) GETTER(zes, Memory, memory)
GETTER(ze, EventExp, event_exp) GETTER(ze, DeviceExp, device_exp) GETTER(ze, MemExp, mem_exp)
GETTER(ze, FabricVertexExp, fabric_vertex_exp) GETTER(ze, FabricEdgeExp, fabric_edge_exp)

EMPTY(ze, Image) EMPTY(ze, Sampler) EMPTY(zet, CommandList) EMPTY(zet, Context) EMPTY(zet, Debug)
EMPTY(zet, Device) EMPTY(zet, Kernel) EMPTY(zet, Metric) EMPTY(zet, MetricGroup)
EMPTY(zet, MetricQuery) EMPTY(zet, MetricQueryPool) EMPTY(zet, MetricStreamer) EMPTY(zet, Module)
EMPTY(zet, TracerExp) EMPTY(zes, Diagnostics) EMPTY(zes, Engine) EMPTY(zes, FabricPort)
EMPTY(zes, Fan) EMPTY(zes, Firmware) EMPTY(zes, Frequency) EMPTY(zes, Led)
EMPTY(zes, PerformanceFactor) EMPTY(zes, Power) EMPTY(zes, Psu) EMPTY(zes, Ras)
EMPTY(zes, Scheduler) EMPTY(zes, Standby) EMPTY(zes, Temperature)
