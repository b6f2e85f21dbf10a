#include "sim/engine_search.h"

#include "common/base/text.h"
#include "sim/profile.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#define INTEL_LIBRARY "libintelocl.so"

typedef bool take_function(const char *library);
typedef bool look_function(const char *place, take_function *take);

/* False if the path is too long, or nothing is there. */
static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

static bool look_at_library(const char *library, take_function *take)
{
    return take(library);
}

/* A vendor registers its library in a file of one line. */
static bool look_in_registration(const char *path, take_function *take)
{
    char library[PATH_MAX] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t length = fgets(library, sizeof library, file) ? strlen(library) : 0;
    (void)fclose(file);
    while (length && strchr(" \t\r\n", library[length - 1]))
        library[--length] = '\0';
    return length && take(library);
}

static bool is_registration(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".icd") == 0;
}

/* The alphabet puts Intel's before PoCL's. */
static bool look_in_vendors(const char *folder, take_function *take)
{
    char path[PATH_MAX];
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    bool taken = false;
    for (int i = 0; i < count; i++) {
        if (!taken && is_registration(entries[i]->d_name) && join(path, folder, entries[i]->d_name))
            taken = look_in_registration(path, take);
        free(entries[i]);
    }
    free(entries);
    return taken;
}

/* `folder` is the bin or lib of an installation. These are the layouts of oneAPI, of pip, and of
 * conda-forge. A relative folder would let the working directory supply a library. */
static bool look_in_installation(const char *folder, take_function *take)
{
    char path[PATH_MAX];
    return folder[0] == '/' &&
           ((join(path, folder, INTEL_LIBRARY) && take(path)) ||
            (join(path, folder, "../lib/" INTEL_LIBRARY) && take(path)) ||
            (join(path, folder, "../etc/OpenCL/vendors") && look_in_vendors(path, take)));
}

/* The variable holds places between colons. */
static bool look_in_each(const char *variable, look_function *look, take_function *take)
{
    const char *value = secure_getenv(variable);
    char *places = value ? strdup(value) : NULL, *rest = places;
    bool taken = false;
    while (rest && !taken) {
        const char *place = strsep(&rest, ":");
        taken = *place && look(place, take);
    }
    free(places);
    return taken;
}

static bool folder_of(const char *file, char folder[PATH_MAX])
{
    if (!realpath(file, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

static int note_runtime(struct dl_phdr_info *object, size_t size, void *folder)
{
    const char *name = path_base(object->dlpi_name);
    const bool is_runtime = starts_with(name, "libsycl.so") || starts_with(name, "libomptarget.so");
    return is_runtime && folder_of(object->dlpi_name, folder);
}

static bool look_beside_runtime(take_function *take)
{
    char folder[PATH_MAX];
    return dl_iterate_phdr(note_runtime, folder) && look_in_installation(folder, take);
}

/* Where `pip install 'zealign[kernels]'` puts it. The simulator that is loaded may be a copy. */
static bool look_beside_simulator(take_function *take)
{
    char folder[PATH_MAX];
    Dl_info self;
    if (look_in_installation(profile_installation, take))
        return true;
    return dladdr(AS_POINTER(join), &self) && folder_of(self.dli_fname, folder) &&
           look_in_installation(folder, take);
}

/* Where `pip install --user` puts it. */
static bool look_in_home(const char *home, take_function *take)
{
    char path[PATH_MAX];
    return join(path, home, ".local/lib") && look_in_installation(path, take);
}

static bool look_in_vendors_variable(const char *place, take_function *take)
{
    return is_registration(place) ? look_in_registration(place, take)
                                  : look_in_vendors(place, take);
}

bool engine_search(take_function *take)
{
    const bool replaces_system_vendors = secure_getenv("OCL_ICD_VENDORS") != NULL;
    return look_in_each("OCL_ICD_FILENAMES", look_at_library, take) ||
           look_in_each("OCL_ICD_VENDORS", look_in_vendors_variable, take) ||
           look_beside_runtime(take) || look_beside_simulator(take) || take(INTEL_LIBRARY) ||
           look_in_each("PATH", look_in_installation, take) ||
           look_in_each("HOME", look_in_home, take) ||
           (!replaces_system_vendors && look_in_vendors("/etc/OpenCL/vendors", take));
}
