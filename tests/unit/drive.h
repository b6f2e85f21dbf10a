/* Drives a core as the library would, on a card with 1 GiB, in 64 KiB and 2 MiB pages. The test
 * says what the driver answers. */
#pragma once

#include "common/core/core.h"
#include "unit.h"

#define BASE (UINT64_C(1) << 40)
#define DEVICE_MEMORY (1024 * MIB)
#define OK ZE_RESULT_SUCCESS
#define BAD(name) ZE_RESULT_ERROR_##name

extern struct core core;

/* The driver of the calls to come; `start` makes it 26.27. */
extern uint32_t build;

/* An empty core, whose next call is number 1. */
void start(enum fix_mode fix);

/* A call's arguments, with handles as numbers. */
struct arguments {
    enum call_id id;
    uintptr_t address;
    size_t size;
    uintptr_t physical;
    size_t offset;
    bool on_host;
    ze_memory_access_attribute_t access;
    size_t async_malloc;
    bool after_teardown;
};

/* Members that are not listed may follow the last argument, by name. */
#define QUERY(...) ((struct arguments){CALL_QUERY, .size = __VA_ARGS__})
#define RESERVE(at, bytes) ((struct arguments){CALL_RESERVE, (at), .size = (bytes)})
#define CREATE(handle, ...)                                                                        \
    ((struct arguments){CALL_CREATE, .physical = (handle), .size = __VA_ARGS__})
#define MAP(at, bytes, ...) ((struct arguments){CALL_MAP, (at), (bytes), .physical = __VA_ARGS__})
#define UNMAP(at, bytes) ((struct arguments){CALL_UNMAP, (at), .size = (bytes)})
#define FREE(at, bytes) ((struct arguments){CALL_FREE, (at), .size = (bytes)})
#define SET(at, bytes, to) ((struct arguments){CALL_SET_ACCESS, (at), (bytes), .access = (to)})
#define DESTROY(handle) ((struct arguments){CALL_DESTROY, .physical = (handle)})

/* The two halves, for calls that overlap as racing threads would have them. */
void begin(struct step *step, struct arguments arguments);
void land(struct step *step, ze_result_t result);

/* Both. If the fix then tries another size, that passes. The step is good until the next one. */
const struct step *make(struct arguments arguments, ze_result_t result);

/* Makes the call, and checks that its findings are these rules, joined by spaces. Returns the
 * first. Each is worded too, which must leave nothing unfilled. */
const struct finding *finds(const char *expected, struct arguments arguments, ze_result_t result);

/* A call that passes with no finding. */
void passes(struct arguments arguments);
