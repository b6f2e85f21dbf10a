/* Where an engine may be installed. docs/simulator.md gives the order. */
#pragma once

#include <stdbool.h>

/* Offers each library, as a name for dlopen, until `take` gives true. False if it never does. */
bool engine_search(bool (*take)(const char *library));
