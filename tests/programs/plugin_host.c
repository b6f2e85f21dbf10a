/* plugin_host PLUGIN SCRIPT [PLUGIN SCRIPT...]: opens each with RTLD_LOCAL, as SYCL opens its
 * adapters, and lets it play. It knows nothing of Level Zero. With CLOSE set it closes each, and
 * with DEEP_BIND set it binds each past any preload. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *plugin =
            dlopen(argv[i], RTLD_NOW | (getenv("DEEP_BIND") ? RTLD_DEEPBIND : RTLD_LOCAL));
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
