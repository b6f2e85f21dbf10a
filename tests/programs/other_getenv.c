/* Another preload's getenv hook. It answers for one name, and hands the others to the next getenv.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

char *getenv(const char *name)
{
    static char answer[] = "hooked";
    static __typeof__(getenv) *next;
    if (!next)
        next = __extension__(__typeof__(next)) dlsym(RTLD_NEXT, "getenv");
    char *value = strcmp(name, "OTHER_HOOK") == 0 ? answer : next(name);
    /* Not a tail call, so the next hook sees this library as its caller. */
    __asm__ volatile("" ::: "memory");
    return value;
}
