/* The getenv hook, by which the fit fix reaches the driver's switch. Every name but the driver's
 * goes straight to the next getenv. That way is taken before any constructor too, so it calls no
 * libc, and the file is built uninstrumented. */
#include "common/contract/settings.h"
#include "entry/getenv_driver.h"
#include "live/intercept.h"
#include "os/symbols.h"

static _Atomic(getenv_function *) next_getenv;

COLD static getenv_function *find_next(void)
{
    /* None follows us if we were opened late, and then libc's is the one that everyone calls. */
    void *found = symbols_find_next("getenv");
    next_getenv = found ? AS_FUNCTION(getenv_function *, found) : secure_getenv;
    return next_getenv;
}

EXPORT char *getenv(const char *name)
{
    getenv_function *next = atomic_load_explicit(&next_getenv, memory_order_relaxed);
    if (!next)
        next = find_next();
    if (driver_is_reading_keys || names_are_equal(name, DEBUG_KEYS_VARIABLE) ||
        names_are_equal(name, ALT_DRIVERS_VARIABLE))
        return getenv_for_driver(next, name, CALLER);
    return next(name);
}
