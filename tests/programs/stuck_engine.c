/* An engine that is still at work when its process is told to end, and never finishes. */
#include <signal.h>
#include <unistd.h>

void *clGetExtensionFunctionAddress(const char *name);

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    (void)name;
    kill(getpid(), SIGTERM);
    for (;;)
        pause();
}
