/* The language in which tests/drivers.txt and the tests spell out virtual memory calls. Steps have
 * semicolons between them. Reservations and objects are named by a letter; an address is `r` or
 * `r+5M`.
 *   query SIZE                 reserve r SIZE [HINT]      create p SIZE [host [no-device]]
 *   map ADDRESS SIZE p [OFFSET [ACCESS]]                  unmap ADDRESS SIZE
 *   free ADDRESS SIZE          destroy p                  set ADDRESS SIZE ACCESS
 *   get ADDRESS SIZE */
#pragma once

#include "common/contract/calls.h"

#include <level_zero/ze_ddi.h>

enum {
    SCRIPT_WORDS = 8
};

/* Where the calls go. */
struct script_target {
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_virtual_mem_dditable_t virtual;
    ze_physical_mem_dditable_t physical;
};

/* The target for a structure that has each function as a member of the same name. */
#define SCRIPT_TARGET(functions, context, device)                                                  \
    ((struct script_target){context,                                                               \
                            device,                                                                \
                            {.pfnQueryPageSize = (functions).zeVirtualMemQueryPageSize,            \
                             .pfnReserve = (functions).zeVirtualMemReserve,                        \
                             .pfnMap = (functions).zeVirtualMemMap,                                \
                             .pfnUnmap = (functions).zeVirtualMemUnmap,                            \
                             .pfnFree = (functions).zeVirtualMemFree,                              \
                             .pfnSetAccessAttribute = (functions).zeVirtualMemSetAccessAttribute,  \
                             .pfnGetAccessAttribute = (functions).zeVirtualMemGetAccessAttribute}, \
                            {.pfnCreate = (functions).zePhysicalMemCreate,                         \
                             .pfnDestroy = (functions).zePhysicalMemDestroy}})

/* Cuts the next step of `*rest` into words, the last of which is NULL. False at the end. */
bool script_next_step(char **rest, char *words[SCRIPT_WORDS]);

/* False if the first word is none of the verbs above. `*answer` is what a query or a get was told,
 * and else 0. errno is left as the call leaves it. */
bool script_call(const struct script_target *target, char *const *words, ze_result_t *result,
                 size_t *answer);

/* What the script has named so far. A word that is NULL gives 0; one that is no size aborts. */
uint64_t script_size(const char *word);
char *script_address(const char *word);
char **script_reservation(const char *word);
ze_physical_mem_handle_t *script_physical(const char *word);
