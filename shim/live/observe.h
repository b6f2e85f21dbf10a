/* The one way of every recorded call: the driver's answers, the core, the real loader, the core
 * again, and the record. A wrapper reads:
 *
 *     OBSERVE(.id = CALL_FREE, .context = context, ...);
 *     SEND(zeVirtualMemFree, context, address, call->plan.sent_size);
 *     return observe_end(&watch);
 */
#pragma once

#include "live/live.h"

/* A bit for each call that this thread is passing on. A static loader in the program, or another
 * preload, can send that same call through us again; it is recorded only once. */
extern THREAD_LOCAL unsigned calls_in_flight;

/* Whether this call is such a second passage. `caller` is its wrapper's return address. Not
 * COLD: gcc would then take all that follows it for cold too. */
__attribute__((noinline)) bool observe_confirm_nested(const void *caller);
static inline bool observe_is_nested(enum call_id id, const void *caller)
{
    return call_is(id, calls_in_flight) && observe_confirm_nested(caller);
}

/* One call, from its wrapper's first line to its last. */
struct watch {
    const struct loader *loader;
    bool is_watched; /* if not, the call is only passed on */
    bool was_sent;
    unsigned outer_calls;
    int kept_errno; /* the caller's until the call has been sent, and then the driver's */
    struct step step;
};

/* `watch->step.call` holds the arguments, and `caller` is the wrapper's return address. */
void observe_begin(struct watch *watch, const struct loader *loader, const void *caller);

/* Whether the wrapper is to send the call, by its plan: once, again after a refusal that the fix
 * can cure, or not at all where the call is withheld or has been sent in pieces. */
bool observe_sends(struct watch *watch);

/* Put the call's outputs in `call` first. Returns its result. */
ze_result_t observe_end(struct watch *watch);

#define OBSERVE(...)                                                                               \
    struct watch watch;                                                                            \
    struct call *const call = &watch.step.call;                                                    \
    *call = (struct call){__VA_ARGS__};                                                            \
    observe_begin(&watch, loader, caller)

#define SEND(name, ...)                                                                            \
    while (observe_sends(&watch))                                                                  \
    call->result = REAL(loader, name)(__VA_ARGS__)

/* pieces.c */

/* For a step whose plan is `by_pieces`. Hold no lock. */
COLD ze_result_t pieces_send(const struct loader *loader, struct step *step);
