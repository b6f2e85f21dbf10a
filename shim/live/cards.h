/* The library's side of the accounts: it asks each device what it is, and finds out who allocates.
 */
#pragma once

#include "common/account/accounts.h"
#include "os/loader.h"

/* Hold the state lock for these two. */

/* The account of a device, or the host's for NULL. NULL until cards_open has described it. */
struct account *cards_find(ze_device_handle_t device);

/* Whether the stack of whoever asks for `size` bytes is worth its cost. */
bool cards_want_stack(struct account *account, size_t size);

/* Hold no lock for the rest. */

/* Opens that account, and asks the driver about a new device. NULL without memory. `is_proven` says
 * that a call with this handle has passed; any other is kept from the driver unless that lists it.
 */
struct account *cards_open(const struct loader *loader, ze_device_handle_t device, bool is_proven);

/* Who is allocating, and when. */
struct trace {
    const struct frames *maker;
    uint64_t time_ns;
};

/* `caller` is the wrapper's return address, which has to do where no stack can be taken. */
struct trace cards_trace(const void *caller);

/* How much a device, and the card that it is a part of, say is free. */
struct card_use {
    uint64_t arrivals; /* when they were asked */
    uint64_t free_bytes[2];
};

/* When a call has run out of this device's memory. */
COLD struct card_use cards_ask_use(const struct loader *loader, ze_device_handle_t device);

/* Hold the state lock. Puts that in the accounts, unless another thread has been changing it. */
COLD void cards_note_use(ze_device_handle_t device, const struct card_use *use);
