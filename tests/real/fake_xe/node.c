/* The render node: a sparse memfd, so that the driver's own mmap calls work untouched. */
#undef _FORTIFY_SOURCE
#include "card.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct card cards[] = {
    {"b60", 0xe211, 20, 1, 48, 4096, 8, 128, 24ULL << 30},
    {"a770", 0x856a0, 0, 0, 48, 65536, 16, 64, 16ULL << 30},
    {"max1550", 0x2f0bd5, 0, 0, 57, 65536, 8, 128, 64ULL << 30},
};

const struct card *card = cards;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int node = -1;
static struct stat node_status;

static void make_node(void)
{
    const char *name = getenv("FAKE_XE_CARD");
    while (name && strcmp(card->name, name) != 0)
        if (++card == cards + sizeof cards / sizeof cards[0])
            abort();
    const int file = memfd_create("fake_xe", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, 1LL << 56) != 0 || fstat(file, &node_status) != 0)
        abort();
    node = file;
}

int open(const char *path, int flags, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strcmp(path, "/dev/dri/renderD128") != 0)
        return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    pthread_once(&once, make_node);
    return fcntl(node, F_DUPFD_CLOEXEC, 0);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

static int serve(unsigned long request, void *argument)
{
    static uint32_t next_id = 1;
    struct drm_version *version = argument;
    switch (request) {
    case DRM_IOCTL_VERSION:
        if (version->name && version->name_len >= sizeof "xe")
            memcpy(version->name, "xe", sizeof "xe");
        version->name_len = strlen("xe");
        return 0;
    case DRM_IOCTL_XE_DEVICE_QUERY:
        return card_query(argument);
    case DRM_IOCTL_XE_VM_CREATE:
        ((struct drm_xe_vm_create *)argument)->vm_id = next_id++;
        return 0;
    case DRM_IOCTL_XE_EXEC_QUEUE_CREATE:
        ((struct drm_xe_exec_queue_create *)argument)->exec_queue_id = next_id++;
        return 0;
    case DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY:
        ((struct drm_xe_exec_queue_get_property *)argument)->value = 0; /* not banned */
        return 0;
    case DRM_IOCTL_XE_EXEC:
    case DRM_IOCTL_XE_VM_DESTROY:
    case DRM_IOCTL_XE_EXEC_QUEUE_DESTROY:
    case DRM_IOCTL_XE_WAIT_USER_FENCE:
        return 0;
    default:
        return buffers_ioctl(node, request, argument);
    }
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    struct stat status;
    if (node < 0 || fstat(descriptor, &status) != 0 || status.st_ino != node_status.st_ino ||
        status.st_dev != node_status.st_dev)
        return (int)syscall(SYS_ioctl, descriptor, request, argument);

    pthread_mutex_lock(&mutex);
    const int error = serve((uint32_t)request, argument);
    pthread_mutex_unlock(&mutex);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
