/* The loader's table getters, which are all that some programs and static loaders use. */
#pragma once

#include "os/loader.h"

/* Calls the real getter, then puts our wrappers in the table. */
ze_result_t tables_get(const struct loader *loader, enum symbol getter, ze_api_version_t version,
                       void *table);

/* The same for a caller that is linked to the getter, as the loader itself is. */
ze_result_t tables_get_linked(const void *caller, enum symbol getter, ze_api_version_t version,
                              void *table);
