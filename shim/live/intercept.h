/* The wrappers' bodies. Each takes the real functions and the return address first, then the
 * caller's arguments. */
#pragma once

#include "live/loader.h"
#include "os/thread.h"

#define INTERCEPTION const struct loader *loader, const void *caller __attribute__((unused))
#define CALLER __builtin_extract_return_addr(__builtin_return_address(0))
#define UNPACK(...) __VA_ARGS__

#define DECLARE(tag, id, name, table, slot, since, parameters, arguments)                          \
    ze_result_t intercept_##name(INTERCEPTION, UNPACK parameters);
WRAPPED_CALLS(DECLARE, )
#undef DECLARE

/* For the calls on residency, whose range the driver wants to lie in one allocation. */
ze_result_t inquiry_send_to_each_piece(ze_pfnContextEvictMemory_t send, ze_context_handle_t context,
                                       ze_device_handle_t device, void *address, size_t size);

/* Set while this thread is inside one of SYCL's async_malloc functions. */
struct async_malloc_scope {
    bool active;
    size_t size;
};
extern THREAD_LOCAL struct async_malloc_scope async_malloc_scope;
