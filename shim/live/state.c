/* The state, and the two things that every recorded call takes from it. */
#include "live/state.h"
#include "output/config.h"

struct state state;

uint64_t state_number_call(void)
{
    const uint64_t seq = atomic_load_explicit(&state.last_seq, memory_order_relaxed) + 1;
    atomic_store_explicit(&state.last_seq, seq, memory_order_relaxed);
    return seq;
}

struct patch state_patch(const struct loader *loader)
{
    return (struct patch){config_now()->fix, &state.ledger, loader};
}
