/* The render nodes, behind libc's open and ioctl. */
#undef _FORTIFY_SOURCE
#include "fake_drm.h"

#include <drm/drm.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
static const struct card cards[] = {
    /* name       i915   id      rev   IP     bits units local page   memory */
    {"b60",       false, 0xe211, 0,    20, 1, 48,  8,    128,  4096,  24 * GIB},
    {"a770",      false, 0x56a0, 8,    0,  0, 48,  16,   64,   65536, 16 * GIB},
    {"max1550",   false, 0x0bd5, 0x2f, 0,  0, 57,  8,    128,  65536, 64 * GIB},
    {"lnl",       false, 0x64a0, 4,    20, 4, 48,  8,    128,  4096,  0},
    {"uhd630",    true,  0x3e92, 0,    0,  0, 48,  8,    64,   4096,  0},
    {"a770-i915", true,  0x56a0, 8,    0,  0, 48,  16,   64,   65536, 16 * GIB},
};
/* clang-format on */

pthread_mutex_t kernel_lock = PTHREAD_MUTEX_INITIALIZER;
static struct node nodes[8];
static _Atomic size_t node_count;

static const struct card *card_named(const char *name)
{
    for (const struct card *card = cards; card < cards + COUNT_OF(cards); card++)
        if (strcmp(card->name, name) == 0)
            return card;
    (void)fprintf(stderr, "fake_drm: FAKE_CARDS names an unknown card, %s\n", name);
    abort();
}

static struct gpu_client *make_client(const struct node *node, size_t index)
{
    struct gpu_client *client =
        mmap(NULL, sizeof *client, PROT_READ | PROT_WRITE, MAP_SHARED, node->file, 0);
    *(struct gpu_client *)need(client == MAP_FAILED ? NULL : client) = (struct gpu_client){
        node->card->uses_i915, node->card->memory != 0, !getenv("FAKE_NO_COUNT"),
        (uint64_t)getpid() * COUNT_OF(nodes) + index, .pci_address = ""};
    const char *bus = getenv("FAKE_BUS");
    const uint8_t first_bus = bus ? (uint8_t)strtoul(bus, NULL, 10) : 3;
    /* An integrated GPU is device 2 of the first bus. */
    (void)snprintf(client->pci_address, sizeof client->pci_address, "0000:%02x:%02x.0",
                   client->has_local ? (uint8_t)(first_bus + index % 8) : 0,
                   client->has_local ? 0 : 2);
    return client;
}

static void make_nodes(void)
{
    const char *list = getenv("FAKE_CARDS");
    char *names = need(strdup(list ? list : cards[0].name));
    char *rest = names;
    for (const char *name; node_count < COUNT_OF(nodes) && (name = strsep(&rest, ","));) {
        struct node *node = &nodes[node_count];
        *node = (struct node){.card = card_named(name),
                              .file = memfd_create("fake_drm", MFD_CLOEXEC),
                              .buffer_count = 1,
                              .next_id = 1,
                              .next_offset = 1 << 21};
        if (ftruncate(node->file, (off_t)1 << 56) != 0 || fstat(node->file, &node->identity) != 0)
            abort();
        node->client = make_client(node, node_count);
        node_count++;
    }
    free(names);
}

static _Thread_local const struct node *last_opened;

static int open_path(const char *path, int flags, int mode)
{
    static const char prefix[] = "/dev/dri/renderD";
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(path, prefix, sizeof prefix - 1) != 0) {
        const int count = fdinfo_open(path);
        return count >= 0 ? count : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    }
    pthread_once(&once, make_nodes);
    const size_t index = strtoul(path + sizeof prefix - 1, NULL, 10) - 128;
    last_opened = index < node_count ? &nodes[index] : NULL;
    if (last_opened)
        return fcntl(last_opened->file, F_DUPFD_CLOEXEC, 0);
    errno = ENOENT;
    return -1;
}

EXPORT int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const int mode = has_mode ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return open_path(path, flags, mode);
}

EXPORT int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* Fortified builds, such as Debian 12's driver, open by these names. */
EXPORT int fortified_open(const char *path, int flags) __asm__("__open_2");
EXPORT int fortified_open64(const char *path, int flags) __asm__("__open64_2")
    __attribute__((alias("__open_2")));

int fortified_open(const char *path, int flags)
{
    return open_path(path, flags, 0);
}

/* The driver finds a card's PCI address by the device number of the node that it has just opened.
 * Here every node has the number 0:0. */
static bool names_last_node(const char *path)
{
    return last_opened && strcmp(path, "/sys/dev/char/0:0") == 0;
}

EXPORT int access(const char *path, int mode)
{
    return names_last_node(path) ? 0 : (int)syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

EXPORT ssize_t readlink(const char *path, char *target, size_t size)
{
    if (!names_last_node(path))
        return syscall(SYS_readlinkat, AT_FDCWD, path, target, size);
    const int length = snprintf(target, size, "../%s/drm/renderD%td",
                                last_opened->client->pci_address, 128 + (last_opened - nodes));
    return (ssize_t)min_u64((size_t)length, size);
}

static int serve(struct node *node, unsigned request, void *argument)
{
    struct drm_version *version = argument;
    struct drm_prime_handle *prime = argument;
    const char *name = node->card->uses_i915 ? "i915" : "xe";
    switch (request) {
    case DRM_IOCTL_VERSION:
        if (version->name && version->name_len > strlen(name))
            memcpy(version->name, name, strlen(name) + 1);
        version->name_len = strlen(name);
        return 0;
    case DRM_IOCTL_GEM_CLOSE:
        return buffer_close(node, ((const struct drm_gem_close *)argument)->handle);
    case DRM_IOCTL_PRIME_HANDLE_TO_FD:
        return buffer_export(node, prime->handle, &prime->fd);
    case DRM_IOCTL_PRIME_FD_TO_HANDLE:
        return buffer_import(node, prime->fd, &prime->handle);
    default:
        return (node->card->uses_i915 ? i915_ioctl : xe_ioctl)(node, request, argument);
    }
}

static struct node *node_behind(int file)
{
    struct stat status;
    if (!node_count || fstat(file, &status) != 0)
        return NULL;
    for (struct node *node = nodes; node < nodes + node_count; node++)
        if (status.st_ino == node->identity.st_ino && status.st_dev == node->identity.st_dev)
            return node;
    return NULL;
}

EXPORT int ioctl(int file, unsigned long request, ...);

int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    struct node *node = node_behind(file);
    if (!node)
        return (int)syscall(SYS_ioctl, file, request, argument);

    pthread_mutex_lock(&kernel_lock);
    const int error = serve(node, (unsigned)request, argument);
    pthread_mutex_unlock(&kernel_lock);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
