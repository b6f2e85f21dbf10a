/* How the simulator's files put functions in the loader's tables, and answer as a driver. */
#pragma once

#include "common/base/macros.h"

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>

/* Sets every member but stype and pNext, which are the caller's. */
#define SET(pointer, ...)                                                                          \
    (*(pointer) = (__typeof__(*(pointer))){(pointer)->stype, (pointer)->pNext, __VA_ARGS__})

/* Puts a function in the loader's table of this name, for loaders from version 1.`since` on. */
void sim_enter(const char *table, size_t offset, uint32_t since, void *function);

#define ENTER(name, table, offset, since, function)                                                \
    __attribute__((constructor)) static void enter_##table##_##name(void)                          \
    {                                                                                              \
        sim_enter(#table, offset, since, AS_POINTER(function));                                    \
    }

/* ENTRY starts the definition of the function for a slot, as in ENTRY(ze_fence, Reset, parameters).
 * That is named ze_fence_Reset, and the compiler checks it against the slot's type. */
#define ENTRY(table, slot, ...)                                                                    \
    static ze_result_t table##_##slot(__VA_ARGS__);                                                \
    _Static_assert(sizeof((table##_dditable_t){0}.pfn##slot == table##_##slot), #slot);            \
    ALSO(table, slot, table##_##slot)                                                              \
    static ze_result_t table##_##slot(__VA_ARGS__)

/* A slot that another's function serves, as their parameters differ only in a handle's type. */
#define ALSO(table, slot, function)                                                                \
    ENTER(slot, table, offsetof(table##_dditable_t, pfn##slot), 0, function)
/* A slot whose call has nothing to do here. */
#define ACCEPTED(table, slot) ALSO(table, slot, sim_accept)
/* For what the oldest headers lack: a slot so many after a `known` one, and a slot by its index. */
#define LATER(table, known, distance, since, function)                                             \
    ENTER(distance, table, offsetof(table##_dditable_t, pfn##known) + (distance) * sizeof(void *), \
          since, function)
#define AT(table, index, since, function)                                                          \
    ENTER(index, table, (index) * sizeof(void *), since, function)

/* As LATER, for a call that only gives a member of the structure that its handle points to. */
#define MEMBER(table, known, distance, since, structure, member)                                   \
    static ze_result_t table##_get_##distance(const struct structure *object,                      \
                                              __typeof__(((struct structure *)0)->member) *value)  \
    {                                                                                              \
        *value = object->member;                                                                   \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    LATER(table, known, distance, since, table##_get_##distance)

/* A slot whose call only fills in a structure about `handle`, with the last arguments. */
#define PROPERTIES(table, slot, type, ...)                                                         \
    static ze_result_t table##_##slot(void *handle, __typeof__(type) *properties)                  \
    {                                                                                              \
        SET(properties, __VA_ARGS__);                                                              \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    ALSO(table, slot, table##_##slot)

ze_result_t sim_accept(void);
ze_result_t sim_free(void *object);

static inline ze_result_t sim_made(const void *object)
{
    return object ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

/* Level Zero's way to list: returns how many items to write, and leaves the count in `*count`. */
uint32_t sim_list(uint32_t *count, const void *items, uint32_t available);

/* Level Zero's way to give a string: what fits in `copy`, and in `*size` the room that it needs. */
ze_result_t sim_put_string(const char *string, size_t *size, char *copy);
