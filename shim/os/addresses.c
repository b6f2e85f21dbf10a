/* Asks the kernel, past the host's wrappers. */
#include "os/addresses.h"
#include "os/readable.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool are_free(uintptr_t start, size_t length)
{
    const long probe =
        syscall(SYS_mmap, start, length, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0L);
    if (probe == -1)
        return errno != EEXIST; /* any other failure shows nothing */
    syscall(SYS_munmap, probe, length);
    return (uintptr_t)probe == start; /* before Linux 4.17 the address is only a hint */
}

static bool is_readable(uintptr_t address)
{
    return readable_prove(&(struct readable){0}, address, 1);
}

bool addresses_are_taken(uintptr_t start, uintptr_t end)
{
    if (are_free(start, end - start))
        return false;
    /* A driver that keeps the addresses reserved leaves them all mapped, and closed. */
    const bool are_all_mapped = syscall(SYS_msync, start, end - start, MS_ASYNC) == 0;
    return !are_all_mapped || is_readable(start) || is_readable(end - 1);
}
