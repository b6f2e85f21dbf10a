/* The one debug key of Intel's driver that the simulator honours. */
#pragma once

#include <stdbool.h>

/* True if NEOReadDebugKeys=1 and AlignLocalMemoryVaTo2MB=0 were in force when the simulator was
 * loaded. The driver then has no 2 MiB among its alignments. */
bool debug_keys_drop_large_page(void);
