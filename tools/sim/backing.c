#include "sim/backing.h"

#include "common/base/numbers.h"
#include "common/contract/calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Tells a file that holds one object from a common one, which has the mode of any new memfd. */
#define EXPORTABLE_MODE (S_IRUSR | S_IWUSR)

struct arena {
    int descriptor;
    ino_t inode;
    uint64_t length; /* offsets are never used twice; the file is sparse */
    size_t users;
    bool is_exportable;
};

static struct arena *common;

/* The host may have closed our descriptor, and opened a file of its own in its place. */
static bool is_intact(const struct arena *arena)
{
    struct stat status;
    return fstat(arena->descriptor, &status) == 0 && status.st_ino == arena->inode;
}

static struct arena *arena_over(int descriptor, bool is_exportable)
{
    struct stat status;
    struct arena *arena =
        descriptor >= 0 && fstat(descriptor, &status) == 0 ? malloc(sizeof *arena) : NULL;
    if (arena)
        *arena =
            (struct arena){descriptor, status.st_ino, (uint64_t)status.st_size, 1, is_exportable};
    else if (descriptor >= 0)
        close(descriptor);
    return arena;
}

static void arena_leave(struct arena *arena)
{
    if (!arena || --arena->users)
        return;
    if (is_intact(arena))
        close(arena->descriptor);
    free(arena);
}

static bool arena_extend(struct arena *arena, size_t size)
{
    /* Past the limit, ftruncate would raise SIGXFSZ. */
    struct rlimit limit;
    const uint64_t length = add_saturating(arena->length, round_up(size, (uint64_t)getpagesize()));
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || length > min_u64(limit.rlim_cur, INT64_MAX) ||
        ftruncate(arena->descriptor, (off_t)length) != 0)
        return false;
    arena->length = length;
    return true;
}

void backing_leave_common(void)
{
    arena_leave(common);
    common = NULL;
}

bool backing_create(struct backing *backing, size_t size, bool exportable)
{
    if (common && !is_intact(common))
        backing_leave_common();
    struct arena *arena = exportable ? NULL : common;
    if (!arena && !(arena = arena_over(memfd_create("zealign-sim", MFD_CLOEXEC), exportable)))
        return false;
    if (exportable) {
        fchmod(arena->descriptor, EXPORTABLE_MODE);
    } else {
        common = arena;
        arena->users++;
    }
    *backing = (struct backing){arena, arena->length, size};
    if (arena_extend(arena, size))
        return true;
    arena_leave(arena);
    return false;
}

bool backing_import(struct backing *backing, size_t size, int descriptor)
{
    struct arena *arena = arena_over(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), true);
    *backing = (struct backing){arena, 0, size};
    if (arena && arena->length >= size)
        return true;
    arena_leave(arena);
    return false;
}

ze_result_t backing_export(const struct backing *backing, void *chain)
{
    ze_external_memory_export_fd_t *export =
        chain_find(chain, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
    const struct arena *arena = backing ? backing->arena : NULL;
    if (export)
        export->fd = arena && arena->is_exportable && is_intact(arena)
                         ? fcntl(arena->descriptor, F_DUPFD_CLOEXEC, 0)
                         : -1;
    return export && export->fd < 0 ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE : ZE_RESULT_SUCCESS;
}

/* MPI libraries take the first bytes for a descriptor, which they pass to the other process and
 * write back. We go by our own copy, unless that has been left behind, as oneCCL leaves it. */
struct name {
    uint64_t descriptor_to_pass;
    int descriptor;
    pid_t process;
    uint64_t offset, size;
};

void backing_name(const struct backing *backing, ze_ipc_mem_handle_t *handle)
{
    const int descriptor = backing->arena->descriptor;
    const struct name name = {(uint64_t)descriptor, descriptor, getpid(), backing->offset,
                              backing->size};
    *handle = (ze_ipc_mem_handle_t){{0}};
    memcpy(handle->data, &name, sizeof name);
}

/* A descriptor alone cannot name one of the objects in a common file. */
static bool open_whole_file(struct backing *backing, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && (status.st_mode & ALLPERMS) == EXPORTABLE_MODE &&
           backing_import(backing, (size_t)status.st_size, descriptor);
}

bool backing_open(struct backing *backing, const ze_ipc_mem_handle_t *handle)
{
    struct name name;
    char path[64];
    memcpy(&name, handle->data, sizeof name);
    if (!name.process)
        return open_whole_file(backing, (int)name.descriptor_to_pass);
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", name.process, name.descriptor);
    *backing =
        (struct backing){arena_over(open(path, O_RDWR | O_CLOEXEC), false), name.offset, name.size};
    return backing->arena != NULL;
}

void *backing_map(const struct backing *backing, size_t offset, size_t size, void *address)
{
    if (!is_intact(backing->arena))
        return NULL;
    void *mapped =
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | (address ? MAP_FIXED : 0),
             backing->arena->descriptor, (off_t)(backing->offset + offset));
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *backing_map_nothing(void *address, size_t size)
{
    void *mapped =
        mmap(address, size, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *backing_map_nothing_if_free(void *address, size_t size)
{
    void *page = (char *)address - (uintptr_t)address % (uintptr_t)getpagesize();
    void *mapped = mmap(page, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped != page && mapped != MAP_FAILED)
        munmap(mapped, size);
    return mapped == page ? mapped : NULL;
}

void backing_release(struct backing *backing)
{
    if (backing->arena == common && is_intact(common))
        (void)fallocate(common->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)backing->offset, (off_t)backing->size);
    arena_leave(backing->arena);
    backing->arena = NULL;
}
