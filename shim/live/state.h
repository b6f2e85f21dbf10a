/* What the library knows of the objects of its process. A forked child keeps it, since it has those
 * objects too. */
#pragma once

#include "common/ledger/ledger.h"
#include "common/rules/history.h"
#include "os/state_lock.h"
#include "patch/patch.h"

#include <stdatomic.h>

/* Under the state lock, apart from reading the atomic members. */
extern struct state {
    _Atomic uint64_t last_seq;
    /* Until the patch has grown something, the calls that only look at memory need no lock. */
    atomic_bool has_padding;
    struct ledger ledger;
    struct history history;
} state;

uint64_t state_number_call(void);

/* The patch for calls through this loader. It needs no lock. */
struct patch state_patch(const struct loader *loader);
