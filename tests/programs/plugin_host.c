/* plugin_host PLUGIN SCRIPT [PLUGIN SCRIPT...]: opens each with RTLD_LOCAL, as SYCL opens its
 * adapters, and lets it play. It knows nothing of Level Zero. With CLOSE set it closes each, and
 * with DEEP_BIND=1 it binds each past any preload, or only the one whose path has that value. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *deep = getenv("DEEP_BIND");
        const bool is_deep = deep && (strcmp(deep, "1") == 0 || strstr(argv[i], deep));
        void *plugin = dlopen(argv[i], RTLD_NOW | (is_deep ? RTLD_DEEPBIND : RTLD_LOCAL));
        int (*play)(int, char **) =
            plugin ? __extension__(int (*)(int, char **)) dlsym(plugin, "play_main") : NULL;
        if (!play) {
            puts(dlerror());
            return 99;
        }
        if (play(2, argv + i) != 0 || (getenv("CLOSE") && dlclose(plugin) != 0))
            return 1;
    }
    return 0;
}
