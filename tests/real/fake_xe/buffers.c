/* Buffer objects, each a range of the render node, and the checks on binding them. */
#include "card.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CPU_PAGE = 4096,
    IN_DEVICE_MEMORY = 2 /* the bit of memory region 1 */
};

struct buffer {
    uint64_t offset;
    uint64_t size; /* 0 once closed */
    bool in_device_memory;
};

static struct buffer *buffers;
static uint32_t buffer_count = 1;
static uint32_t buffer_room;

static struct buffer *find(uint32_t handle)
{
    return handle && handle < buffer_count && buffers[handle].size ? &buffers[handle] : NULL;
}

static int add(uint64_t size, bool in_device_memory, uint32_t *handle)
{
    static uint64_t next_offset = 1 << 21;
    if (size == 0 || size % CPU_PAGE)
        return EINVAL;
    if (size > card->memory)
        return ENOMEM;
    if (buffer_count >= buffer_room) {
        buffer_room = 2 * buffer_count;
        struct buffer *larger = realloc(buffers, buffer_room * sizeof *buffers);
        if (!larger)
            abort();
        buffers = larger;
    }
    buffers[buffer_count] = (struct buffer){next_offset, size, in_device_memory};
    next_offset += size;
    *handle = buffer_count++;
    return 0;
}

static int create(struct drm_xe_gem_create *request)
{
    const bool in_device_memory = request->placement & IN_DEVICE_MEMORY;
    const char *path = getenv("FAKE_XE_LOG");
    FILE *log = path && in_device_memory ? fopen(path, "a") : NULL;
    if (log && (fprintf(log, "%llu\n", request->size) < 0 || fclose(log) != 0))
        abort();
    return add(request->size, in_device_memory, &request->handle);
}

static int give_offset(struct drm_xe_gem_mmap_offset *request)
{
    const struct buffer *buffer = find(request->handle);
    request->offset = buffer ? buffer->offset : CPU_PAGE;
    return buffer || (request->flags & DRM_XE_MMAP_OFFSET_FLAG_PCI_BARRIER) ? 0 : ENOENT;
}

static int release(int node, const struct drm_gem_close *request)
{
    struct buffer *buffer = find(request->handle);
    if (!buffer)
        return EINVAL;
    fallocate(node, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)buffer->offset,
              (off_t)buffer->size);
    buffer->size = 0;
    return 0;
}

/* A shared buffer travels as a file of its size; no bytes go with it, as none are ever written. */
static int export(struct drm_prime_handle *request)
{
    const struct buffer *buffer = find(request->handle);
    if (!buffer)
        return ENOENT;
    request->fd = memfd_create("fake_xe_shared", MFD_CLOEXEC);
    return request->fd >= 0 && ftruncate(request->fd, (off_t)buffer->size) == 0 ? 0 : errno;
}

static int import(struct drm_prime_handle *request)
{
    const off_t size = lseek(request->fd, 0, SEEK_END);
    return size < 0 ? errno : add((uint64_t)size, true, &request->handle);
}

static int check_bind(const struct drm_xe_vm_bind_op *operation)
{
    const uint64_t bits = operation->addr | operation->range | operation->obj_offset;
    if (operation->range == 0 || bits % CPU_PAGE)
        return EINVAL;
    if (operation->op != DRM_XE_VM_BIND_OP_MAP || !operation->obj)
        return 0;
    const struct buffer *buffer = find(operation->obj);
    if (!buffer)
        return ENOENT;
    if (operation->range > buffer->size || operation->obj_offset > buffer->size - operation->range)
        return EINVAL;
    return buffer->in_device_memory && bits % card->page_size ? EINVAL : 0;
}

static int bind(const struct drm_xe_vm_bind *request)
{
    const struct drm_xe_vm_bind_op *operations =
        request->num_binds > 1 ? (void *)(uintptr_t)request->vector_of_binds : &request->bind;
    for (uint32_t i = 0; i < request->num_binds; i++) {
        const int error = check_bind(&operations[i]);
        if (error)
            return error;
    }
    const struct drm_xe_sync *syncs = (void *)(uintptr_t)request->syncs;
    for (uint32_t i = 0; i < request->num_syncs; i++)
        if (syncs[i].type == DRM_XE_SYNC_TYPE_USER_FENCE && syncs[i].addr)
            *(volatile uint64_t *)(uintptr_t)syncs[i].addr = syncs[i].timeline_value;
    return 0;
}

int buffers_ioctl(int node, unsigned long request, void *argument)
{
    switch (request) {
    case DRM_IOCTL_XE_GEM_CREATE:
        return create(argument);
    case DRM_IOCTL_XE_GEM_MMAP_OFFSET:
        return give_offset(argument);
    case DRM_IOCTL_GEM_CLOSE:
        return release(node, argument);
    case DRM_IOCTL_PRIME_HANDLE_TO_FD:
        return export(argument);
    case DRM_IOCTL_PRIME_FD_TO_HANDLE:
        return import(argument);
    case DRM_IOCTL_XE_VM_BIND:
        return bind(argument);
    default:
        return EINVAL;
    }
}
