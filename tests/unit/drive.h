/* Takes calls through the ledger, the patch and the rules, as the library would, on a card with
 * 1 GiB, in 64 KiB and 2 MiB pages. The test says what the driver answers. */
#pragma once

#include "common/rules/review.h"
#include "patch/patch.h"
#include "unit.h"

#define BASE (UINT64_C(1) << 40)
#define DEVICE_MEMORY (1024 * MIB)
#define DEVICE ((ze_device_handle_t)7)
#define OK ZE_RESULT_SUCCESS
#define BAD(name) ZE_RESULT_ERROR_##name

extern struct ledger ledger;
extern struct history history;
extern struct patch patch;

/* Of the calls to come. `start` makes it 26.27 over xe, with the switch thrown under fit. */
extern uint32_t build;
extern struct device_facts device;

/* What the driver got for the latest call, such as "Map +2048K 6144K; ". Addresses count from
 * BASE. */
extern struct text sent;

/* An empty process, whose next call is number 1. */
void start(enum fix_mode fix);

/* A call's arguments, with handles as numbers. A Reserve is given `address`. */
struct arguments {
    enum call_id id;
    uintptr_t address;
    size_t size;
    uintptr_t physical;
    size_t offset;
    bool on_host, is_import;
    ze_memory_access_attribute_t access;
    size_t async_malloc;
    size_t extent; /* the driver's answer to a GetAccessAttribute */
    bool after_teardown, on_other_thread;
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
#define GET(at, answer) ((struct arguments){CALL_GET_ACCESS, (at), 64 * KIB, .extent = (answer)})
#define DESTROY(...) ((struct arguments){CALL_DESTROY, .physical = __VA_ARGS__})

struct flight {
    struct arguments arguments;
    struct step step;
    struct review review;
    bool wanted_stack;
    size_t extent; /* as the caller of a GetAccessAttribute gets it */
    struct finding findings[MOST_FINDINGS];
    size_t finding_count;
};

/* The three stages, for calls that overlap as racing threads would have them. The driver gives
 * `result` to the first thing that it is sent, and takes whatever follows. */
void begin(struct flight *flight, struct arguments arguments);
void transmit(struct flight *flight, ze_result_t result);
void land(struct flight *flight);

/* All three. The flight is good until the next one. */
const struct flight *make(struct arguments arguments, ze_result_t result);

/* Makes the call, and checks that its findings are these rules, joined by spaces. Returns the
 * first. Each is worded too, which must leave nothing unfilled. */
const struct finding *finds(const char *expected, struct arguments arguments, ze_result_t result);

/* A call that passes with no finding. */
void passes(struct arguments arguments);

/* Good until the next one. */
const char *message_of(const struct finding *finding);
