/* Each slot's own copy of every wrapper. */
#include "entry/async_malloc.h"
#include "entry/bindings.h"
#include "entry/tables.h"
#include "live/intercept.h"

#define WRAP_CALL(slot, id, name, table, table_slot, since, parameters, arguments)                 \
    HOT static ze_result_t name##_##slot parameters                                                \
    {                                                                                              \
        return intercept_##name(&bindings[slot].loader, CALLER, UNPACK arguments);                 \
    }

#define WRAP_GETTER(slot, name, type)                                                              \
    static ze_result_t name##_##slot(ze_api_version_t version, __typeof__(type) *table)            \
    {                                                                                              \
        return tables_get(&bindings[slot].loader, SYMBOL_##name, version, table);                  \
    }

#define WRAP_ASYNC_MALLOC(slot, name, size)                                                        \
    static void *name##_##slot(ASYNC_MALLOC_PARAMETERS)                                            \
    {                                                                                              \
        return async_malloc_call(a, b, c, d, loader_symbol(&bindings[slot].loader, SYMBOL_##name), \
                                 size);                                                            \
    }

/* clang-format off */
#define DEFINE_SLOT(slot)                                                                          \
    WRAPPED_CALLS(WRAP_CALL, slot) TABLE_GETTERS(WRAP_GETTER, slot)                                \
    ASYNC_MALLOCS(WRAP_ASYNC_MALLOC, slot)
FOR_EACH_SLOT(DEFINE_SLOT)

#define LIST(slot, name, ...) [SYMBOL_##name] = AS_POINTER(name##_##slot),
#define LIST_CALL(slot, id, name, ...) LIST(slot, name, )
#define LIST_SLOT(slot)                                                                            \
    {WRAPPED_CALLS(LIST_CALL, slot) TABLE_GETTERS(LIST, slot) ASYNC_MALLOCS(LIST, slot)},
void *const slot_wrappers[SLOT_COUNT][SYMBOL_COUNT] = {FOR_EACH_SLOT(LIST_SLOT)};
/* clang-format on */
