/* Lets the kernel choose the place until host memory has been mapped, and from then on looks below
 * the lowest such map. */
#include "os/own_pages.h"
#include "common/base/numbers.h"
#include "os/guest.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_PAGE = 64 << 10 /* of the CPU */
};

/* Nothing of ours is to be placed at or above this. */
static _Atomic uintptr_t ceiling = UINTPTR_MAX;

static void lower_ceiling(uintptr_t address)
{
    uintptr_t now = ceiling;
    while (address < now && !atomic_compare_exchange_weak(&ceiling, &now, address))
        continue;
}

/* The kernel chooses no place outside of these bounds by itself. */
void own_pages_avoid(uintptr_t start)
{
    if (start >= UINT64_C(1) << 32 && start < UINT64_C(1) << 48)
        lower_ceiling(start);
}

/* Populated, since a fault for each page costs several times as much. */
static void *map_at(uintptr_t address, size_t size)
{
    const int flags =
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | (address ? MAP_FIXED_NOREPLACE : 0);
    const long pages = syscall(SYS_mmap, address, size, PROT_READ | PROT_WRITE, flags, -1, 0L);
    if (pages != -1 && address && (uintptr_t)pages != address) { /* before Linux 4.17 */
        own_pages_unmap((void *)pages, size);
        return NULL;
    }
    return pages == -1 ? NULL : (void *)pages;
}

void *own_pages_map(size_t size)
{
    KEEP_ERRNO;
    const uintptr_t top = ceiling;
    if (top == UINTPTR_MAX)
        return map_at(0, size);
    for (uintptr_t distance = round_up(size, LARGEST_PAGE); distance < top / 2; distance *= 2) {
        const uintptr_t address = (top - distance) / LARGEST_PAGE * LARGEST_PAGE;
        void *pages = map_at(address, size);
        if (pages) {
            lower_ceiling(address);
            return pages;
        }
    }
    return NULL;
}

void own_pages_unmap(void *pages, size_t size)
{
    KEEP_ERRNO;
    syscall(SYS_munmap, pages, size);
}
