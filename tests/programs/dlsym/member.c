/* Built as libfirst.so, libsecond.so and plugin.so, with NUMBER 1, 2 and 3. */
#include "scopes.h"

#include <dlfcn.h>

#ifndef NUMBER
#define NUMBER 0
#endif
#define JOIN(a, b) a##b
#define ONLY_IN(number) JOIN(only_in_, number)

const int marker = NUMBER;
const int ONLY_IN(NUMBER) = NUMBER;

void *lookup_from_here(void *handle, const char *name)
{
    void *volatile found = dlsym(handle, name); /* not a tail call */
    return found;
}
