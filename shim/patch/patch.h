/* The patch is plain code around the real call. Each of its functions that takes a step sends that
 * step's call, as the mode says, and leaves in the step's outcome what it did. The caller's
 * pointers are passed on as they are, and are read only after a success. Hold no lock.
 *
 * Apart from the switch, a call is changed only once the driver has refused it, or because it
 * touches something that the patch has made. So a wrong belief about a driver can cost a finding,
 * but not a program. */
#pragma once

#include "common/contract/settings.h"
#include "common/ledger/step.h"
#include "os/loader.h"

struct patch {
    enum fix_mode mode;
    struct ledger *ledger; /* under the state lock */
    const struct loader *loader;
};

static inline bool patch_grows(const struct patch *patch)
{
    return patch->mode & FIX_GROW;
}

/* The size with which to send again a call that the driver has just refused; 0 for none. */
size_t patch_size_to_retry(const struct patch *patch, const struct step *step);
