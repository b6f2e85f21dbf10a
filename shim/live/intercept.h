/* The wrappers' bodies, which the exports and the slots both lead to. Each takes the real functions
 * and the wrapper's return address first, then the caller's arguments. */
#pragma once

#include "os/loader.h"

#define CALLER __builtin_extract_return_addr(__builtin_return_address(0))
#define UNPACK(...) __VA_ARGS__

/* The head of the function intercept_<name>. A thin one only chooses whether to pass the call
 * straight on, and is copied into each export and slot. */
#define INTERCEPT(...) NOINLINE THIN_INTERCEPT(__VA_ARGS__)
#define THIN_INTERCEPT(name, ...)                                                                  \
    ze_result_t intercept_##name(const struct loader *loader,                                      \
                                 const void *caller __attribute__((unused)), __VA_ARGS__)

#define DECLARE(tag, id, name, table, slot, since, parameters, arguments)                          \
    THIN_INTERCEPT(name, UNPACK parameters);
WRAPPED_CALLS(DECLARE, )
#undef DECLARE
