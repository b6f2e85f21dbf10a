/* How much of a card's memory a process holds, as Linux counts it in /proc/PID/fdinfo. Under xe a
 * read wakes the card and takes the lock of every object, so it is not for a healthy run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    KERNEL_COUNT_TILES = 4
};

struct pci_address {
    uint32_t domain, bus, device, function;
};

/* Bytes that are resident. An integrated GPU has all of them in host RAM. */
struct kernel_count {
    uint64_t on_card, on_tile[KERNEL_COUNT_TILES], in_host_ram;
};

/* For `process`, or for this one if that is 0. False where there is no count: the kernel is too old
 * or is WSL2's, the process is another user's, or it does not have that card open.
 * It calls no malloc, is no cancellation point and keeps errno. */
bool kernel_count_read(pid_t process, struct pci_address card, struct kernel_count *count);

/* The same from a folder of such files, whose path is short. */
bool kernel_count_read_folder(const char *folder, struct pci_address card,
                              struct kernel_count *count);
