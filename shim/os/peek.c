/* The kernel copies with process_vm_readv. A seccomp filter may kill for that call, so it is not
 * made under one. /proc/self/mem is no way out: its descriptor could take a number that another
 * thread counts on, and a fork would inherit it. */
#include "os/peek.h"
#include "common/base/numbers.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

void peek_begin(struct peek *peek, enum peek_way way)
{
    peek->way = way;
    peek->window = (struct readable){0};
    peek->has_failed = way == PEEK_BY_KERNEL && syscall(SYS_prctl, (long)PR_GET_SECCOMP) != 0;
    peek->thread = way == PEEK_BY_KERNEL ? syscall(SYS_gettid) : 0;
}

static bool copy_by_kernel(struct peek *peek, void *to, uintptr_t address, size_t size)
{
    if (!readable_holds(&peek->window, address, size)) {
        /* Members near this one are likely to be wanted next, but the next page may be missing. */
        const uintptr_t start = address / 64 * 64;
        const uintptr_t page_end = page_of(address + size - 1) + SMALLEST_PAGE;
        const struct iovec from = {(void *)start, min_u64(sizeof peek->bytes, page_end - start)};
        const struct iovec into = {peek->bytes, from.iov_len};
        const long length = syscall(SYS_process_vm_readv, peek->thread, &into, 1L, &from, 1L, 0L);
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
