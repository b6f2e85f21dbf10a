/* The release's number, and the names by which its parts find each other. */
#pragma once

#define ZEALIGN_VERSION "1.2.0"
#define LIBRARY_FILE "libzealign.so"
#define SIMULATOR_FILE "libzealign_sim.so"
#define LOADER_FILE "libze_loader.so.1"

/* The loader's variable that names the drivers to use in place of the installed ones. */
#define ALT_DRIVERS_VARIABLE "ZE_ENABLE_ALT_DRIVERS"
