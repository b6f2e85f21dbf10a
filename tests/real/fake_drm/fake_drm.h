/* A preloaded stand-in for Linux's xe and i915 drivers, on which Intel's own driver runs.
 *   FAKE_CARDS     the cards, by the names in node.c, with commas between
 *   FAKE_BUS       the first card's PCI bus, for a test that wants a card to itself
 *   FAKE_BUFFERS   a file that gets the size of each buffer made in a card's memory
 *   FAKE_BINDS     a file that gets each bind's size, and its distance from a boundary of 2 MiB
 *   FAKE_CAPACITY  the MiB of such buffers that can exist on a card; without it, any number
 *   FAKE_OTHERS    the MiB that xe counts as in use by other processes
 *   FAKE_BINDABLE  the MiB of the largest that can be bound
 *   FAKE_BACKS_AT_BIND  a buffer takes its memory at its first bind, and not when it is made
 *   FAKE_NO_COUNT  /proc/PID/fdinfo has no count of memory, as on an older kernel
 * Any process in which this is preloaded sees that count for every process that uses a card. */
#pragma once

#include "common/base/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define GIB (UINT64_C(1) << 30)
#define HOST_MEMORY (32 * GIB)
#define CLOCK_HZ 19200000
#define POINTER(number) ((void *)(uintptr_t)(number))

struct card {
    const char *name;
    bool uses_i915;
    uint16_t id, revision, ip_major, ip_minor, address_bits, units_per_core, local_kib;
    uint32_t page;
    uint64_t memory; /* 0 for an integrated GPU */
};

struct buffer {
    uint64_t offset, size; /* in the node's file; the size is 0 once it is closed */
    char *bytes;           /* NULL until they are needed */
    bool is_local, is_users;
    bool is_exported; /* its bytes outlive its handle, since an importer may hold them */
    bool is_imported, is_resident;
};

/* Bytes of one region, as fdinfo gives them. */
struct usage {
    uint64_t total, shared, resident;
};

/* It lies at the start of the node's file, where other processes can read it. */
struct gpu_client {
    bool uses_i915, has_local, has_count;
    uint64_t id;
    char pci_address[16];
    struct usage local, system;
};

/* A range of the node's file. */
struct span {
    uint64_t offset, size;
};

struct binding {
    uint32_t space;
    uint64_t address, size;
    char *bytes;
};

/* A render node. Its buffers lie in one sparse file, which the driver maps. */
struct node {
    const struct card *card;
    int file;
    struct stat identity;
    struct buffer *buffers; /* by handle, from 1 */
    struct binding *bindings;
    struct span *orphans; /* closed buffers of the card that an importer may still hold */
    uint32_t buffer_count, binding_count, orphan_count, next_id;
    uint64_t next_offset;
    struct gpu_client *client;
};

/* Held in every function below. Those that return an int give 0 or an errno. */
extern pthread_mutex_t kernel_lock;

int xe_ioctl(struct node *node, unsigned request, void *argument);
int i915_ioctl(struct node *node, unsigned request, void *argument);

/* `users` is the host memory to wrap, or NULL. */
int buffer_add(struct node *node, uint64_t size, bool is_local, void *users, uint32_t *handle);
struct buffer *buffer_find(const struct node *node, uint32_t handle);
char *buffer_bytes(const struct node *node, struct buffer *buffer);
int buffer_close(struct node *node, uint32_t handle);

/* Gives it memory, unless it has some. */
int buffer_back(struct node *node, struct buffer *buffer);

/* The card's memory that this process holds, or has freed while another has it open. */
uint64_t node_used(struct node *node);

/* A descriptor that reads as this /proc/PID/fdinfo/FD would, if that is a node's. Else -1. It needs
 * no lock. */
int fdinfo_open(const char *path);

/* An importer's engines, on any card and in any process, see the exporter's bytes. The exporter
 * must still be running at the import. */
int buffer_export(struct node *node, uint32_t handle, int *descriptor);
int buffer_import(struct node *node, int descriptor, uint32_t *handle);

/* Replaces whatever the range lies over, as xe does. NULL unbinds. */
void bind_range(struct node *node, uint32_t space, uint64_t address, uint64_t size, char *bytes);

/* The bytes at a GPU address, and in `*room` how many follow; NULL if nothing is bound there. */
char *translate(const struct node *node, uint32_t space, uint64_t address, uint64_t *room);

/* One engine's state while it walks a batch. */
struct streamer {
    const struct node *node;
    uint32_t space;
    uint32_t depth;
    uint64_t returns[4];
    uint32_t registers[1024];
};

enum progress {
    PROGRESS_MADE,
    PROGRESS_BLOCKED,
    PROGRESS_ENDED
};

/* Obeys the command at `*address`, and moves that on. */
enum progress streamer_step(struct streamer *streamer, uint64_t *address);
void streamer_store(const struct streamer *streamer, uint64_t address, uint64_t value, size_t size);

void queue_add(const struct node *node, uint32_t id, uint32_t space);
void queue_drop(const struct node *node, uint32_t id);

/* When the batch has ended, `value` is stored at `fence`, unless that is 0. */
void queue_submit(const struct node *node, uint32_t id, uint64_t batch, uint64_t fence,
                  uint64_t value);

static inline bool exceeds(const char *variable, uint64_t size)
{
    const char *mebibytes = getenv(variable);
    return mebibytes && size > strtoull(mebibytes, NULL, 10) << 20;
}

static inline void *need(void *memory)
{
    if (!memory)
        abort();
    return memory;
}
