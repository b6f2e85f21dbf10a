/* The kernel's count of a client's memory, as Linux's drm-usage-stats.rst and its drivers give it.
 */
#include "fake_drm.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not by printf, whose stack would count against the library that reads this. */
static void print(int file, const char *text)
{
    if (write(file, text, strlen(text)) < 0)
        abort();
}

static void print_number(int file, uint64_t number)
{
    if (number >= 10)
        print_number(file, number / 10);
    print(file, (char[]){(char)('0' + number % 10), '\0'});
}

/* Linux takes the largest unit, up to MiB, that divides the size. */
static void print_size(int file, const char *kind, const char *region, uint64_t size)
{
    static const char *const units[] = {"\n", " KiB\n", " MiB\n"};
    size_t unit = 0;
    for (; size && size % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    print(file, kind);
    print(file, region);
    print(file, ":\t");
    print_number(file, size);
    print(file, units[unit]);
}

static void print_region(int file, const char *region, struct usage usage, bool can_purge)
{
    print_size(file, "drm-total-", region, usage.total);
    print_size(file, "drm-shared-", region, usage.shared);
    print_size(file, "drm-active-", region, 0);
    print_size(file, "drm-resident-", region, usage.resident);
    if (can_purge)
        print_size(file, "drm-purgeable-", region, 0);
}

static void print_client(int file, const struct gpu_client *client)
{
    const bool is_i915 = client->uses_i915;
    const struct usage none = {0};
    print(file, "pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t685\n");
    print(file, is_i915 ? "drm-driver:\ti915\n" : "drm-driver:\txe\n");
    print(file, "drm-client-id:\t");
    print_number(file, client->id);
    print(file, "\ndrm-pdev:\t");
    print(file, client->pci_address);
    print(file, "\n");
    if (client->has_count) {
        if (!is_i915)
            print_region(file, "system", none, true);
        print_region(file, is_i915 ? "system0" : "gtt", client->system, is_i915);
        if (client->has_local)
            print_region(file, is_i915 ? "local0" : "vram0", client->local, is_i915);
        const char *stolen = client->has_local ? "stolen-local0" : "stolen-system0";
        print_region(file, is_i915 ? stolen : "stolen", none, is_i915);
    }
    print(file, is_i915 ? "drm-engine-render:\t0 ns\ndrm-engine-copy:\t0 ns\n"
                        : "drm-cycles-rcs:\t0\ndrm-total-cycles-rcs:\t7655183225\n");
}

/* The descriptor's own file, in the folder `fd` beside `fdinfo`, starts with its client. */
static bool read_client(const char *path, struct gpu_client *client)
{
    static const char node_name[] = "/memfd:fake_drm (deleted)";
    const char *folder = starts_with(path, "/proc/") ? strstr(path, "/fdinfo/") : NULL;
    char link[64];
    char name[sizeof node_name] = "";
    if (!folder || strlen(path) >= sizeof link)
        return false;
    const char *rest = folder + strlen("/fdinfo");
    memcpy(mempcpy(link, path, (size_t)(folder - path) + strlen("/fd")), rest, strlen(rest) + 1);
    if (readlink(link, name, sizeof name) != sizeof name - 1 || strcmp(name, node_name) != 0)
        return false;
    const int node = (int)syscall(SYS_openat, AT_FDCWD, link, O_RDONLY | O_CLOEXEC);
    if (node < 0)
        return false;
    const bool is_read = pread(node, client, sizeof *client, 0) == sizeof *client;
    close(node);
    return is_read;
}

int fdinfo_open(const char *path)
{
    struct gpu_client client;
    const int file = read_client(path, &client) ? memfd_create("fdinfo", MFD_CLOEXEC) : -1;
    if (file >= 0) {
        print_client(file, &client);
        lseek(file, 0, SEEK_SET);
    }
    return file;
}
