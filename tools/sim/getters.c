/* All that the simulator exports: the getters through which the loader takes its tables. */
#include "sim/sim.h"

ze_api_version_t sim_table_version;

#define GETTER(getter, type, fill)                                                                 \
    EXPORT ze_result_t getter(ze_api_version_t version, __typeof__(type) *table)                   \
    {                                                                                              \
        if (!table)                                                                                \
            return ZE_RESULT_ERROR_INVALID_NULL_POINTER;                                           \
        sim_table_version = version;                                                               \
        fill(table);                                                                               \
        return ZE_RESULT_SUCCESS;                                                                  \
    }
#define FILLED(name, object)                                                                       \
    GETTER(zeGet##name##ProcAddrTable, ze_##object##_dditable_t, fill_##object)
#define SYSMAN(name, object)                                                                       \
    GETTER(zesGet##name##ProcAddrTable, zes_##object##_dditable_t, fill_sysman_##object)

EXPORT ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
                                                 ze_command_list_dditable_t *table)
{
    if (!table)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    fill_command_list(table);
    if (version >= ZE_MAKE_VERSION(1, 6))
        fill_list_synchronize(table);
    return ZE_RESULT_SUCCESS;
}

/* For a table that the oldest headers lack. */
#define UNTYPED(name, fill)                                                                        \
    EXPORT ze_result_t get_for_##fill(ze_api_version_t version, void **table) __asm__(#name);      \
    GETTER(get_for_##fill, void *, fill)

/* Loaders refuse a driver that lacks one of these getters, but answer for an empty entry. They
 * are named for the assembler, since headers differ in which of them they declare. */
#define EMPTY(prefix, name)                                                                        \
    EXPORT ze_result_t empty_##prefix##name(void) __asm__(#prefix "Get" #name "ProcAddrTable");    \
    ze_result_t empty_##prefix##name(void)                                                         \
    {                                                                                              \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

/* clang-format off */
FILLED(Global, global) FILLED(Driver, driver) FILLED(Device, device) FILLED(Context, context)
FILLED(Mem, mem) FILLED(VirtualMem, virtual_mem) FILLED(PhysicalMem, physical_mem)
FILLED(CommandQueue, command_queue) FILLED(Module, module) FILLED(Kernel, kernel)
FILLED(KernelExp, kernel_exp) FILLED(ModuleBuildLog, module_build_log)
FILLED(EventPool, event_pool) FILLED(Event, event) FILLED(Fence, fence)
SYSMAN(Driver, driver) SYSMAN(Device, device) SYSMAN(Memory, memory)
UNTYPED(zeGetCommandListExpProcAddrTable, fill_command_list_exp)
UNTYPED(zesGetGlobalProcAddrTable, fill_sysman_global)
UNTYPED(zesGetDriverExpProcAddrTable, fill_sysman_driver_extensions)

EMPTY(ze, Image) EMPTY(ze, Sampler)

EMPTY(zet, CommandList) EMPTY(zet, Context) EMPTY(zet, Debug) EMPTY(zet, Device) EMPTY(zet, Kernel)
EMPTY(zet, Metric) EMPTY(zet, MetricGroup) EMPTY(zet, MetricQuery) EMPTY(zet, MetricQueryPool)
EMPTY(zet, MetricStreamer) EMPTY(zet, Module) EMPTY(zet, TracerExp)

EMPTY(zes, Diagnostics) EMPTY(zes, Engine)
EMPTY(zes, FabricPort) EMPTY(zes, Fan) EMPTY(zes, Firmware) EMPTY(zes, Frequency) EMPTY(zes, Led)
EMPTY(zes, PerformanceFactor) EMPTY(zes, Power) EMPTY(zes, Psu) EMPTY(zes, Ras)
EMPTY(zes, Scheduler) EMPTY(zes, Standby) EMPTY(zes, Temperature)
