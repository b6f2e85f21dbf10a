/* What the library keeps while its host runs, and the wrappers' bodies. */
#pragma once

#include "common/core/core.h"
#include "live/loader.h"
#include "output/output.h"

/* state.c */

/* Use it under the lock; only `fix` never changes once a call has begun. */
extern struct core state_core;

/* Also guards the contexts. It is held for bookkeeping only, never across a call to the driver, the
 * dynamic linker or the output. */
void state_lock(void);
void state_unlock(void);
void state_after_fork(void); /* in the child, where it unlocks */

/* By this thread, which has then come here from a signal handler or from the host's malloc. The
 * lock nests, so that such a handler can fork. */
bool state_is_held(void);

/* Until the fix has made an object or a map, the calls that only look at those need no lock. */
extern atomic_bool state_has_fixes;

/* session.c */

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. */
bool session_is_active(void);

/* The first recorded call reads the settings and opens the log. */
void session_begin_call(const struct loader *loader, const struct call *call);
uint64_t session_number_call(void); /* hold the state lock */

/* For the accounts, which are logged even in a process that makes no recorded call. */
void session_begin_log(void);

/* contexts.c */

/* `device` may be NULL. */
void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver,
                  ze_device_handle_t device);
void contexts_remove(ze_context_handle_t context);

/* As ask_for_driver, which it needs only for a context that we did not see made. */
ze_driver_handle_t contexts_driver(const struct loader *loader, ze_context_handle_t context,
                                   ze_device_handle_t device);

/* Fills in the driver's answers about a call, and a Map's device. Hold the state lock; it is let go
 * while the driver is asked for what has not been remembered. */
void contexts_describe(const struct loader *loader, struct call *call);

/* ask.c */

/* The driver of a context that we did not see made, such as a default one. `device` is one that is
 * used with it, or NULL. Gives NULL rather than guess between two drivers. Each driver that it
 * looks at is named in the log. */
ze_driver_handle_t ask_for_driver(const struct loader *loader, ze_context_handle_t context,
                                  ze_device_handle_t device);

/* These give 0 where they get no answer. The first names the driver in the log. */
uint32_t ask_version(const struct loader *loader, ze_driver_handle_t driver);
ze_device_handle_t ask_first_device(const struct loader *loader, ze_driver_handle_t driver);
struct card ask_card(const struct loader *loader, ze_device_handle_t device);

/* cards.c */

/* Hold the state lock for these three. They let go of it while they ask the driver, take a stack or
 * write to the log. */

/* The account of a device that is known to be a real one, or the host's for NULL. NULL without
 * memory. */
struct account *cards_account(const struct loader *loader, ze_device_handle_t device);

/* Who is asking for `size` bytes. `quick` is what stack_maker gives for the caller alone; a whole
 * stack is taken where it is worth its cost. */
const struct frames *cards_maker(const struct account *account, size_t size,
                                 const struct frames *quick);

/* After the account has changed. With `is_urgent` a record is written in any case. */
void cards_log(struct account *account, bool is_urgent);

/* Writes a last record for each device, and returns the process's totals. Takes the lock itself. */
struct totals cards_log_all(void);

/* The wrappers' bodies. Each takes the real functions and the return address first, then the
 * caller's arguments. */

#define INTERCEPTION const struct loader *loader, const void *caller __attribute__((unused))
#define CALLER __builtin_extract_return_addr(__builtin_return_address(0))
#define UNPACK(...) __VA_ARGS__

#define INTERCEPT(name, ...) ze_result_t intercept_##name(INTERCEPTION, __VA_ARGS__)
#define DECLARE(tag, id, name, table, slot, since, parameters, arguments)                          \
    INTERCEPT(name, UNPACK parameters);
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
