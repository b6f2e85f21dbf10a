/* The library's side of the accounts: it asks each device what it is, and finds out who allocates.
 */
#pragma once

#include "common/account/accounts.h"
#include "os/loader.h"

/* Hold the state lock for these three. */

/* The account of a device, or the host's for NULL. NULL until cards_open has described it. */
struct account *cards_find(ze_device_handle_t device);

/* Whether the stack of whoever asks for `size` bytes is worth its cost. */
bool cards_want_stack(struct account *account, size_t size);

/* With the time of a trace, by which the account tells what is still growing. */
void cards_note_time(struct account *account, uint64_t time_ns);

/* Hold no lock for the rest. */

/* Opens that account, and asks the driver about a new device. NULL without memory. `is_proven` says
 * that a call with this handle has passed; any other is kept from the driver unless that lists it.
 */
struct account *cards_open(const struct loader *loader, ze_device_handle_t device, bool is_proven);

/* Who is allocating, and when. */
struct trace {
    const struct frames *call_path;
    uint64_t time_ns;
};

/* `caller` is the wrapper's return address, which has to do where no stack can be taken. */
struct trace cards_trace(const void *caller);
