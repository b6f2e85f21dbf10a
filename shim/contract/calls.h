/* The recorded Level Zero calls, and the words for their arguments and results. */
#pragma once

#include "util/text.h"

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
    X(GET_ACCESS, zeVirtualMemGetAccessAttribute)

enum call_id {
#define X(id, name) CALL_##id,
    RECORDED_CALLS(X)
#undef X
    CALL_COUNT
};

/* ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST, which the oldest supported headers lack. */
#define PHYSICAL_MEMORY_ON_HOST 2U

extern const char *const call_names[CALL_COUNT];

struct result_label {
    char chars[64];
};

/* The enumerator's name, or the number in hex if it has none. */
struct result_label result_label(ze_result_t result);
#define RESULT_NAME(result) (result_label(result).chars)

const char *access_name(ze_memory_access_attribute_t access);

/* As Intel packs it: "1.3.39122". */
void driver_version_put(struct text *text, uint32_t version);
