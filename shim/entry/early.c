/* What sanitizers and other preloads call before any constructor, libc's included: the dlsym hook's
 * way for every name but ours, and ASan's options. It calls no libc and is built uninstrumented. */
#include "entry/dlsym_route.h"
#include "entry/lookup.h"
#include "os/symbols.h"

struct route dlsym_route(void *handle, const char *name, const void *caller)
{
    for (enum symbol symbol = 0; name && symbol < SYMBOL_COUNT; symbol++)
        if (symbols[symbol].is_wrapped && names_are_equal(name, symbols[symbol].name))
            return dlsym_route_wrapped(handle, symbol, caller);
    if (name && names_are_equal(name, "urGetVirtualMemProcAddrTable"))
        dlsym_saw_sycl_adapter();
    return (struct route){.jump = lookup_next_dlsym()};
}

/* gcc's shared AddressSanitizer refuses to start behind any preload, in case that one replaces
 * malloc. We do not. */
EXPORT const char *asan_default_options(void) __asm__("__asan_default_options");
const char *asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
