/* Asks the kernel and the card how much memory is in use. Under xe the first wakes the card and
 * takes the lock of every object, so this is only for a call that has run out. */
#pragma once

#include "os/loader.h"

/* Puts the counts in the account of the device's card, unless it has recent ones. Hold no lock. */
COLD void counts_take(const struct loader *loader, ze_device_handle_t device);
