#include "sim/transfer.h"

#include "common/base/numbers.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/profile.h"
#include "sim/quarantine.h"
#include "sim/virtual.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static struct fault {
    const char *what, *address;
    bool is_write;
} fault;

static void tell_of_fault(void)
{
    notice_bad_transfer(fault.what, fault.address, fault.is_write);
}

/* msync does nothing with MS_ASYNC, but it does say whether the process has every page. */
static bool process_has(const char *bytes, size_t length)
{
    if (quarantine_find(bytes, length))
        return false;
    const size_t into_page = (uintptr_t)bytes % CPU_PAGE_SIZE;
    void *page = (void *)((uintptr_t)bytes - into_page);
    return msync(page, into_page + length, MS_ASYNC) == 0 || errno != ENOMEM;
}

/* Where the host finds `address`, and for how many of `*length` bytes. NULL loses the device. */
static char *reach(const char *what, const char *address, size_t *length, bool to_write)
{
    char *bytes = virtual_resolve(address, length, to_write);
    while (bytes && *length && !process_has(bytes, *length))
        *length /= 2;
    if (bytes && *length)
        return bytes;
    if (!sim_device_is_lost())
        fault = (struct fault){what, address, to_write};
    sim_lose_device(tell_of_fault);
    return NULL;
}

void transfer_copy(char *target, const char *source, size_t size)
{
    for (size_t done = 0, length; done < size; done += length) {
        length = size - done;
        const char *from = reach("a copy", source + done, &length, false);
        char *to = from ? reach("a copy", target + done, &length, true) : NULL;
        if (!to)
            return;
        memmove(to, from, length);
    }
}

/* Fills from byte `done` up to `size`. */
static void fill(char *target, size_t done, size_t size, const char *pattern, size_t pattern_size)
{
    for (size_t length; done < size; done += length) {
        length = size - done;
        char *to = reach("a fill", target + done, &length, true);
        if (!to)
            return;
        const size_t head = min_u64(length, pattern_size);
        for (size_t i = 0; i < head; i++)
            to[i] = pattern[(done + i) % pattern_size];
        for (size_t filled = head; filled < length; filled *= 2)
            memcpy(to + filled, to, min_u64(filled, length - filled));
    }
}

bool transfer_run(struct transfer *transfer, size_t *budget)
{
    const size_t width = transfer->width, height = transfer->height;
    const struct pitches to = transfer->target_pitches, from = transfer->source_pitches;
    while (transfer->done < width * height * transfer->depth && !sim_device_is_lost()) {
        const size_t x = transfer->done % width, row = transfer->done / width;
        const size_t y = row % height, z = row / height, length = min_u64(width - x, *budget);
        if (length == 0)
            return false;
        if (transfer->pattern_size)
            fill(transfer->target, x, x + length, transfer->source, transfer->pattern_size);
        else
            transfer_copy(transfer->target + z * to.slice + y * to.row + x,
                          transfer->source + z * from.slice + y * from.row + x, length);
        transfer->done += length;
        *budget -= length;
    }
    return true;
}
