/* Asks the kernel whether a page can be read. */
#include "os/readable.h"
#include "os/guest.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This futex call compares a word, and then wakes and moves no waiter. No seccomp filter forbids
 * futex, since libc's locks need it; filters do forbid process_vm_readv and mincore. */
static bool page_is_readable(uintptr_t page)
{
    KEEP_ERRNO;
    return syscall(SYS_futex, page, (long)FUTEX_CMP_REQUEUE_PRIVATE, 0L, 0L, page, 0L) >= 0 ||
           errno == EAGAIN;
}

bool readable_prove(struct readable *proof, uintptr_t address, size_t size)
{
    if (readable_holds(proof, address, size))
        return true;
    if (address < SMALLEST_PAGE || address > INTPTR_MAX || size > INTPTR_MAX)
        return false;
    uintptr_t page = page_of(address);
    for (; page < address + size; page += SMALLEST_PAGE)
        if (!readable_holds(proof, page, SMALLEST_PAGE) && !page_is_readable(page))
            return false;
    *proof = (struct readable){page_of(address), page};
    return true;
}

UNCHECKED bool readable_copy(struct readable *proof, void *to, uintptr_t from, size_t size)
{
    if (!readable_prove(proof, from, size))
        return false;
    /* Not memcpy, which a sanitizer in the host checks. */
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const volatile char *)from)[i];
    return true;
}
