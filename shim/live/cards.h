/* The library's side of the accounts: it asks each device what it is, finds out who is allocating,
 * and logs how full the device is from time to time. */
#pragma once

#include "common/ledger/ledger.h"
#include "os/loader.h"

/* Hold the state lock for all but the last. They let go of it while they ask the driver, take a
 * stack or write to the log. */

/* The account of a device, or the host's for NULL. NULL without memory. `is_proven` says that a
 * call with this handle has passed; any other is kept from the driver unless that lists it. */
struct account *cards_account(const struct loader *loader, ze_device_handle_t device,
                              bool is_proven);

/* Who is asking for `size` bytes. `quick` is what stack_maker gives for the caller alone; a whole
 * stack is taken where it is worth its cost. */
const struct frames *cards_maker(struct account *account, size_t size, const struct frames *quick);

/* When a call has run out of this device's memory: notes how much the card says is in use, unless
 * another thread is changing that. */
COLD void cards_ask_use(const struct loader *loader, ze_device_handle_t device);

/* After the account, which may be NULL, has changed. */
void cards_log(struct account *account);

/* After a call that may have changed any of them. */
SHARED void cards_log_changed(void);

/* Writes a last record for each card and for the host, and returns the process's totals. Takes the
 * lock itself. */
struct totals cards_log_all(void);
