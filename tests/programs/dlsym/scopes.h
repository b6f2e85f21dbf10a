#pragma once

#include <level_zero/ze_api.h>

/* dlsym, called from the library that defines this. */
void *lookup_from_here(void *handle, const char *name);
