/* fdinfo FOLDER ADDRESS: prints the kernel's count for the card at that PCI address, from a folder
 * that is made like /proc/PID/fdinfo: bytes on the card, on two of its tiles, and in host RAM. */
#include "common/base/kernel_count.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint32_t parts[4];
    char *rest = argv[2];
    for (size_t i = 0; i < 4; i++)
        parts[i] = (uint32_t)strtoul(rest + (i > 0), &rest, 16);

    /* A cancellation point would end the program with nothing printed. */
    struct kernel_count count;
    pthread_cancel(pthread_self());
    errno = EDOM;
    const bool is_known = kernel_count_read_folder(
        argv[1], (struct pci_address){parts[0], parts[1], parts[2], parts[3]}, &count);
    const bool keeps_errno = errno == EDOM;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);

    if (is_known)
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", count.on_card, count.on_tile[0],
               count.on_tile[1], count.in_host_ram);
    else
        puts("none");
    return !keeps_errno;
}
