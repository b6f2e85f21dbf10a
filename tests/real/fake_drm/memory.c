/* Buffers, and the GPU's address spaces. Lookups are linear. */
#include "fake_drm.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Doubles at each power of two. */
static void *with_room(void *items, uint32_t count, size_t item_size)
{
    return count & (count - 1) ? items
                               : need(realloc(items, max_u64(2 * (size_t)count, 1) * item_size));
}

/* Adds a line to the file that the variable names, if it is set. */
PRINTF_LIKE(2) static void note(const char *variable, const char *format, ...)
{
    const char *path = getenv(variable);
    if (!path)
        return;
    FILE *log = need(fopen(path, "ae"));
    va_list arguments;
    va_start(arguments, format);
    if (vfprintf(log, format, arguments) < 0 || fclose(log) != 0)
        abort();
    va_end(arguments);
}

/* An importer locks the range of the exporter's file for as long as it has that mapped. */
static struct flock lock_on(struct span span, short type)
{
    return (struct flock){.l_type = type, .l_start = (off_t)span.offset, .l_len = (off_t)span.size};
}

uint64_t node_used(struct node *node)
{
    uint64_t used = node->client->local.resident;
    for (uint32_t i = node->orphan_count; i--;) {
        struct flock lock = lock_on(node->orphans[i], F_WRLCK);
        if (fcntl(node->file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
            used += node->orphans[i].size;
        else
            node->orphans[i] = node->orphans[--node->orphan_count];
    }
    return used;
}

/* Adds a buffer to the client's count, or with a `sign` of -1 takes it out. Host memory that is
 * only wrapped is no buffer to xe. */
static void count(const struct node *node, const struct buffer *buffer, int sign)
{
    struct usage *usage = buffer->is_local ? &node->client->local : &node->client->system;
    const uint64_t size =
        buffer->is_users && !node->card->uses_i915 ? 0 : (uint64_t)sign * buffer->size;
    usage->total += size;
    usage->shared += buffer->is_exported || buffer->is_imported ? size : 0;
    usage->resident += buffer->is_resident ? size : 0;
}

static bool has_room(struct node *node, uint64_t size)
{
    return !exceeds("FAKE_CAPACITY", node_used(node) + size);
}

int buffer_back(struct node *node, struct buffer *buffer)
{
    if (!buffer->is_resident && buffer->is_local && !has_room(node, buffer->size))
        return ENOMEM;
    count(node, buffer, -1);
    buffer->is_resident = true;
    count(node, buffer, 1);
    return 0;
}

int buffer_add(struct node *node, uint64_t size, bool is_local, void *users, uint32_t *handle)
{
    if (size == 0 || size % 4096)
        return EINVAL;
    if (!users && size > (is_local ? node->card->memory : HOST_MEMORY))
        return ENOMEM;
    const bool is_resident = !is_local || !getenv("FAKE_BACKS_AT_BIND");
    if (is_local && is_resident && !has_room(node, size))
        return ENOMEM;
    if (is_local || (!users && !node->card->memory))
        note("FAKE_BUFFERS", "%" PRIu64 "\n", size);
    node->buffers = with_room(node->buffers, node->buffer_count, sizeof *node->buffers);
    node->buffers[node->buffer_count] = (struct buffer){
        node->next_offset, size, users, is_local, users != NULL, .is_resident = is_resident};
    count(node, &node->buffers[node->buffer_count], 1);
    node->next_offset += size;
    *handle = node->buffer_count++;
    return 0;
}

struct buffer *buffer_find(const struct node *node, uint32_t handle)
{
    return handle && handle < node->buffer_count && node->buffers[handle].size
               ? &node->buffers[handle]
               : NULL;
}

char *buffer_bytes(const struct node *node, struct buffer *buffer)
{
    if (!buffer->bytes)
        buffer->bytes = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, node->file,
                             (off_t)buffer->offset);
    return need(buffer->bytes == MAP_FAILED ? NULL : buffer->bytes);
}

int buffer_close(struct node *node, uint32_t handle)
{
    struct buffer *buffer = buffer_find(node, handle);
    if (!buffer)
        return EINVAL;
    for (uint32_t i = node->binding_count; buffer->bytes && i--;)
        if ((uintptr_t)node->bindings[i].bytes - (uintptr_t)buffer->bytes < buffer->size)
            node->bindings[i] = node->bindings[--node->binding_count];
    if (buffer->bytes && !buffer->is_users)
        munmap(buffer->bytes, buffer->size);
    if (!buffer->is_exported)
        (void)fallocate(node->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)buffer->offset, (off_t)buffer->size);
    if (buffer->is_exported && buffer->is_local) {
        node->orphans = with_room(node->orphans, node->orphan_count, sizeof *node->orphans);
        node->orphans[node->orphan_count++] = (struct span){buffer->offset, buffer->size};
    }
    count(node, buffer, -1);
    buffer->size = 0;
    return 0;
}

/* An exported descriptor is a file as long as the buffer, which starts with where its bytes are. */
struct origin {
    char node_path[64];
    uint64_t offset;
};

int buffer_export(struct node *node, uint32_t handle, int *descriptor)
{
    struct buffer *buffer = buffer_find(node, handle);
    if (!buffer)
        return ENOENT;
    struct origin origin = {.offset = buffer->offset};
    (void)snprintf(origin.node_path, sizeof origin.node_path, "/proc/%d/fd/%d", getpid(),
                   node->file);
    *descriptor = memfd_create("fake_drm_shared", MFD_CLOEXEC);
    if (*descriptor < 0)
        return errno;
    if (ftruncate(*descriptor, (off_t)buffer->size) != 0 ||
        pwrite(*descriptor, &origin, sizeof origin, 0) < 0)
        abort();
    count(node, buffer, -1);
    buffer->is_exported = true;
    count(node, buffer, 1);
    return 0;
}

int buffer_import(struct node *node, int descriptor, uint32_t *handle)
{
    struct origin origin;
    if (pread(descriptor, &origin, sizeof origin, 0) != sizeof origin)
        return EBADF;
    const uint64_t size = (uint64_t)lseek(descriptor, 0, SEEK_END);
    const int file = openat(AT_FDCWD, origin.node_path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return errno;
    const int error = buffer_add(node, size, node->card->memory != 0, NULL, handle);
    if (!error) {
        struct buffer *buffer = &node->buffers[*handle];
        buffer->bytes =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)origin.offset);
        count(node, buffer, -1);
        buffer->is_imported = buffer->is_resident = true;
        count(node, buffer, 1);
        struct stat exporter;
        struct flock lock = lock_on((struct span){origin.offset, size}, F_RDLCK);
        if (fstat(file, &exporter) != 0 ||
            (exporter.st_ino != node->identity.st_ino && fcntl(file, F_OFD_SETLK, &lock) != 0))
            abort();
    }
    close(file);
    return error;
}

/* The driver extends an address's top bit. */
static uint64_t without_sign(const struct node *node, uint64_t address)
{
    return address & ((UINT64_C(1) << node->card->address_bits) - 1);
}

static void add_binding(struct node *node, struct binding binding)
{
    node->bindings = with_room(node->bindings, node->binding_count, sizeof binding);
    node->bindings[node->binding_count++] = binding;
}

void bind_range(struct node *node, uint32_t space, uint64_t address, uint64_t size, char *bytes)
{
    const uint64_t start = without_sign(node, address);
    const uint64_t end = start + size;
    note("FAKE_BINDS", "%s %" PRIu64 " %" PRIu64 "\n", bytes ? "bind" : "unbind", size,
         start % (2 << 20));
    for (uint32_t i = node->binding_count; i--;) {
        const struct binding old = node->bindings[i];
        const uint64_t old_end = old.address + old.size;
        if (old.space != space || old_end <= start || old.address >= end)
            continue;
        node->bindings[i] = node->bindings[--node->binding_count];
        if (old.address < start)
            add_binding(node, (struct binding){space, old.address, start - old.address, old.bytes});
        if (old_end > end)
            add_binding(
                node, (struct binding){space, end, old_end - end, old.bytes + (end - old.address)});
    }
    if (bytes)
        add_binding(node, (struct binding){space, start, size, bytes});
}

char *translate(const struct node *node, uint32_t space, uint64_t address, uint64_t *room)
{
    for (uint32_t i = 0; i < node->binding_count; i++) {
        const struct binding *binding = &node->bindings[i];
        const uint64_t offset = without_sign(node, address) - binding->address;
        if (binding->space == space && offset < binding->size) {
            *room = binding->size - offset;
            return binding->bytes + offset;
        }
    }
    return NULL;
}
