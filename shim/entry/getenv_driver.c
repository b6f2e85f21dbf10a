/* Tells the Level Zero driver from the others that ask for NEOReadDebugKeys: Intel's OpenCL driver,
 * its compiler, and any program. */
#include "entry/getenv_driver.h"
#include "common/contract/settings.h"
#include "live/session.h"
#include "os/modules.h"
#include "os/stack.h"
#include "os/symbols.h"

#include <stdatomic.h>

THREAD_LOCAL bool driver_is_reading_keys;

/* The module that calls us with the driver's names: the driver, or another hook before ours. */
static THREAD_LOCAL uintptr_t reader_start, reader_end;

/* The loader asks for ALT_DRIVERS_VARIABLE before it opens a driver. If that has not come here,
 * then there is no loader, or it belongs to a plugin that RTLD_DEEPBIND has bound past our
 * wrappers. */
static atomic_bool loader_has_asked;

static bool is_driver(const struct module *module)
{
    const char *soname = symbols_soname(module->bias, module->dynamic);
    const char *name = *soname ? soname : path_base(module->path);
    return starts_with(name, "libze_intel_gpu") || starts_with(name, SIMULATOR_FILE);
}

static bool is_getenv_hook(const struct module *module)
{
    return symbols_find(module->bias, module->dynamic, "getenv") != NULL;
}

/* `module` called us. If that is another hook, the true caller is the first module beyond the
 * hooks. */
static bool driver_asks(struct module module)
{
    if (!is_getenv_hook(&module))
        return is_driver(&module);
    const void *callers[16];
    const size_t count = stack_callers(callers, COUNT_OF(callers));
    for (size_t i = 0; i < count && module_find(callers[i], &module); i++)
        if (!is_getenv_hook(&module))
            return is_driver(&module);
    return false;
}

char *getenv_for_driver(getenv_function *next, const char *name, const void *caller)
{
    KEEP_ERRNO;
    if (strcmp(name, ALT_DRIVERS_VARIABLE) == 0 && !module_is_ours(caller))
        loader_has_asked = true;
    if (strcmp(name, DEBUG_KEYS_VARIABLE) != 0) {
        const bool is_reader = (uintptr_t)caller >= reader_start && (uintptr_t)caller < reader_end;
        return is_reader ? switch_answer(next, name, &driver_is_reading_keys) : next(name);
    }
    struct module module;
    if (!module_find(caller, &module) || module_is_ours(caller) || !driver_asks(module) ||
        !session_is_active())
        return next(name);
    reader_start = module.start;
    reader_end = module.end;
    return switch_begin(next, session_wants_switch(), loader_has_asked && !deep_binding_is_on(),
                        &driver_is_reading_keys);
}
