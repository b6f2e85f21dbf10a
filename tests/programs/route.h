/* How $ROUTE fills `api` from the loader's tables, given a way to find a getter. */
#pragma once

#include "gpu.h"

#include <stdlib.h>
#include <string.h>

static inline bool route_is(const char *name)
{
    const char *route = getenv("ROUTE");
    return route && strcmp(route, name) == 0;
}

/* A newer loader may fill a longer table than these headers know, and some insist on their own
 * version. */
#define FROM_TABLE(name, get, table, member)                                                       \
    {                                                                                              \
        union {                                                                                    \
            ze_##table##_dditable_t entries;                                                       \
            void *room[128];                                                                       \
        } filled = {.room = {0}};                                                                  \
        ze_api_version_t version = ZE_API_VERSION_1_3;                                             \
        while ((get)(version, &filled.entries) != ZE_RESULT_SUCCESS)                               \
            REQUIRE(++version < ZE_MAKE_VERSION(1, 40));                                           \
        api.name = filled.entries.member;                                                          \
    }
