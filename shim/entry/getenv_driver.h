/* The getenv calls that may be those of Level Zero, as it loads a driver. */
#pragma once

#include "os/guest.h"
#include "patch/switch.h"

/* Set while this thread, inside a driver, is going through the debug keys. */
extern THREAD_LOCAL bool driver_is_reading_keys;

/* `caller` is getenv's return address. Anyone but the driver gets `next`'s answer. */
COLD char *getenv_for_driver(getenv_function *next, const char *name, const void *caller);
