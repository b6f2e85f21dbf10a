/* The kernel copies from /proc/self/mem. process_vm_readv would need no descriptor, but seccomp
 * filters forbid it, and some kill for it; every program may open and read. */
#include "os/peek.h"
#include "common/base/numbers.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

void peek_begin(struct peek *peek, enum peek_way way)
{
    peek->way = way;
    peek->window = (struct readable){0};
    peek->file = way == PEEK_BY_KERNEL ? (int)syscall(SYS_openat, (long)AT_FDCWD,
                                                      "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC)
                                       : -1;
    peek->has_failed = way == PEEK_BY_KERNEL && peek->file < 0;
}

void peek_end(struct peek *peek)
{
    if (peek->file >= 0)
        syscall(SYS_close, (long)peek->file);
}

static bool copy_by_kernel(struct peek *peek, void *to, uintptr_t address, size_t size)
{
    if (!readable_holds(&peek->window, address, size)) {
        /* Members before this one are likely to be wanted next. */
        const uintptr_t start = address / 64 * 64;
        const long length =
            syscall(SYS_pread64, (long)peek->file, peek->bytes, sizeof peek->bytes, start);
        peek->window = (struct readable){start, start + (length > 0 ? (size_t)length : 0)};
    }
    if (!readable_holds(&peek->window, address, size))
        return false;
    memcpy(to, peek->bytes + (address - peek->window.start), size);
    return true;
}

uint64_t peek_with_care(struct peek *peek, uintptr_t address, size_t size)
{
    uint64_t value = 0;
    if (!peek->has_failed)
        peek->has_failed = peek->way == PEEK_BY_KERNEL
                               ? !copy_by_kernel(peek, &value, address, size)
                               : !readable_copy(&peek->window, &value, address, size);
    return value;
}

uint64_t peek_hash(struct peek *peek, uint64_t hash, uintptr_t address, size_t size)
{
    const uintptr_t end = address + size;
    for (; end - address >= sizeof address; address += sizeof address)
        hash = hash_number(hash, peek_word(peek, address));
    for (; address < end; address++)
        hash = hash_number(hash, peek_number(peek, address, 1));
    return hash;
}
