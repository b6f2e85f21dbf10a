#include "sim/shared_marks.h"

#include "sim/backing.h"
#include "sim/lock.h"
#include "sim/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct page {
    _Atomic uint32_t changes; /* a futex */
    max_align_t bytes[];
};

struct shared_marks {
    atomic_size_t holders; /* when the last has gone, the listener frees it */
    struct backing backing;
    struct page *page;
    void (*on_change)(void);
};

static void destroy(struct shared_marks *shared)
{
    if (shared->page)
        munmap(shared->page, shared->backing.size);
    if (shared->backing.arena)
        backing_release(&shared->backing);
    free(shared);
}

static void *listen_for_changes(void *argument)
{
    struct shared_marks *shared = argument;
    sim_lock();
    while (shared->holders) {
        /* Read first, so that the wait returns at once for any change that comes after. */
        const uint32_t seen = shared->page->changes;
        shared->on_change();
        sim_unlock(ZE_RESULT_SUCCESS);
        syscall(SYS_futex, &shared->page->changes, FUTEX_WAIT, seen, NULL);
        sim_lock();
    }
    destroy(shared);
    sim_unlock(ZE_RESULT_SUCCESS);
    return NULL;
}

/* With a NULL `handle`, this makes `size` new bytes. */
static struct shared_marks *start(const ze_ipc_mem_handle_t *handle, size_t size,
                                  void (*on_change)(void))
{
    struct shared_marks *shared = malloc(sizeof *shared);
    if (!shared)
        return NULL;
    *shared = (struct shared_marks){.holders = 1, .on_change = on_change};
    threads_keep_code();
    sim_lock();
    struct backing backing;
    if (handle ? backing_open(&backing, handle) : backing_create(&backing, size, true)) {
        shared->backing = backing;
        shared->page = backing_map(&backing, 0, backing.size, NULL);
    }
    if (!shared->page || !thread_start(listen_for_changes, shared)) {
        destroy(shared);
        shared = NULL;
    }
    sim_unlock(ZE_RESULT_SUCCESS);
    return shared;
}

struct shared_marks *shared_marks_create(size_t size, void (*on_change)(void))
{
    return start(NULL, sizeof(struct page) + size, on_change);
}

struct shared_marks *shared_marks_open(const ze_ipc_event_pool_handle_t *handle,
                                       void (*on_change)(void))
{
    ze_ipc_mem_handle_t name;
    memcpy(name.data, handle->data, sizeof name.data);
    return start(&name, 0, on_change);
}

void shared_marks_name(const struct shared_marks *shared, ze_ipc_event_pool_handle_t *handle)
{
    ze_ipc_mem_handle_t name;
    backing_name(&shared->backing, &name);
    memcpy(handle->data, name.data, sizeof name.data);
}

void *shared_marks_bytes(const struct shared_marks *shared)
{
    return shared->page->bytes;
}

void shared_marks_announce(struct shared_marks *shared)
{
    shared->page->changes++;
    syscall(SYS_futex, &shared->page->changes, FUTEX_WAKE, INT_MAX);
}

struct shared_marks *shared_marks_hold(struct shared_marks *shared)
{
    shared->holders++;
    return shared;
}

void shared_marks_release(struct shared_marks *shared)
{
    sim_lock();
    if (--shared->holders == 0)
        shared_marks_announce(shared);
    sim_unlock(ZE_RESULT_SUCCESS);
}
