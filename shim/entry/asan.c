/* gcc's shared AddressSanitizer refuses to start behind any preload, in case that one replaces
 * malloc. We do not. It calls this before it is ready, so the file is built uninstrumented. */
#include "common/base/basics.h"

EXPORT const char *asan_default_options(void) __asm__("__asan_default_options");

const char *asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
