/* The recorded Level Zero calls, and the words for their arguments and results. */
#pragma once

#include "common/base/text.h"

#include <level_zero/ze_api.h>

#define RECORDED_CALLS(X)                                                                          \
    X(QUERY, zeVirtualMemQueryPageSize)                                                            \
    X(RESERVE, zeVirtualMemReserve)                                                                \
    X(CREATE, zePhysicalMemCreate)                                                                 \
    X(MAP, zeVirtualMemMap)                                                                        \
    X(UNMAP, zeVirtualMemUnmap)                                                                    \
    X(FREE, zeVirtualMemFree)                                                                      \
    X(DESTROY, zePhysicalMemDestroy)                                                               \
    X(SET_ACCESS, zeVirtualMemSetAccessAttribute)                                                  \
    X(GET_ACCESS, zeVirtualMemGetAccessAttribute)                                                  \
    /* These only where they have a finding. */                                                    \
    X(ALLOC_DEVICE, zeMemAllocDevice)                                                              \
    X(ALLOC_SHARED, zeMemAllocShared)                                                              \
    X(ALLOC_HOST, zeMemAllocHost)                                                                  \
    X(MEM_FREE, zeMemFree)                                                                         \
    X(MEM_FREE_EXT, zeMemFreeExt)

enum call_id {
#define X(id, name) CALL_##id,
    RECORDED_CALLS(X)
#undef X
    CALL_COUNT
};

/* Sets of calls. */
#define CALL_BIT(id) (1U << (id))
#define ON(name) CALL_BIT(CALL_##name)

static inline bool call_is(enum call_id id, unsigned calls)
{
    return CALL_BIT(id) & calls;
}

#define MAKING_CALLS (ON(RESERVE) | ON(CREATE) | ON(MAP)) /* each makes an object */
#define SIZED_CALLS (MAKING_CALLS | ON(UNMAP))
#define ALLOC_CALLS (ON(ALLOC_DEVICE) | ON(ALLOC_SHARED) | ON(ALLOC_HOST))
#define MEM_FREE_CALLS (ON(MEM_FREE) | ON(MEM_FREE_EXT))
#define ALL_CALLS (CALL_BIT(CALL_COUNT) - 1)

static inline bool call_has_size(enum call_id id)
{
    return !call_is(id, ON(DESTROY) | MEM_FREE_CALLS);
}

/* ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST, which the oldest supported headers lack. */
#define PHYSICAL_MEMORY_ON_HOST 2U

extern const char *const call_names[CALL_COUNT];

struct result_label {
    char chars[64];
};

/* The enumerator's name, or the number in hex if it has none. */
struct result_label result_label(ze_result_t result);
#define RESULT_NAME(result) (result_label(result).chars)

/* The reverse; ZE_RESULT_ERROR_UNKNOWN for a name of a later release. */
ze_result_t result_named(const char *label);

/* The specification numbers the attributes from 0, without gaps. */
#define ACCESS_COUNT 3U
extern const char *const access_names[ACCESS_COUNT];

static inline bool access_is_valid(ze_memory_access_attribute_t access)
{
    return (unsigned)access < ACCESS_COUNT;
}

static inline const char *access_name(ze_memory_access_attribute_t access)
{
    return access_is_valid(access) ? access_names[access] : "invalid";
}

/* The structure of this type in a pNext chain, or NULL. */
void *chain_find(const void *next, ze_structure_type_t type);

/* As Intel packs it: "1.3.39122". The reverse gives 0 for other text. */
uint32_t driver_version_from(const char *text);
void driver_version_put(struct text *text, uint32_t version);
