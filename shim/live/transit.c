/* The one copy of the counts. */
#include "live/transit.h"

struct transit transit;
