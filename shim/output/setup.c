/* The one copy of the setup. */
#include "output/setup.h"

struct setup setup = {.log = "", .audit = "", .index = ""};
