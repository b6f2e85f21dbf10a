#include "live/state.h"

#include "os/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

struct core state_core;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL volatile sig_atomic_t depth;
static _Atomic uint64_t mapped_start = UINT64_MAX, mapped_end;
static atomic_bool has_fixes;

void state_lock(void)
{
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void state_unlock(void)
{
    if (depth == 1)
        pthread_mutex_unlock(&mutex);
    depth--;
}

bool state_is_held(void)
{
    return depth != 0;
}

void state_widen_mapped(const struct call *map)
{
    if (map->address < mapped_start)
        mapped_start = map->address;
    mapped_end = max_u64(mapped_end, call_span(map, max_u64(map->size, map->legal_size)).end);
}

bool state_may_be_mapped(uintptr_t address)
{
    return address >= mapped_start && address < mapped_end;
}

void state_note_fix(void)
{
    has_fixes = true;
}

bool state_has_fixes(void)
{
    return has_fixes && !state_is_held();
}
