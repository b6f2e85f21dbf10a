#include "os/burst.h"

#include "os/process.h"
#include "os/thread.h"

enum {
    /* Records between checks, and timings to take before the quickest is trusted. */
    PATIENCE = 16
};

static THREAD_LOCAL struct {
    uint64_t left_ns;
    uint64_t quickest_ns;
    uint64_t records;
} thread;

bool burst_goes_on(uint64_t back_ns)
{
    const uint64_t record = thread.records++;
    return record > PATIENCE && record % PATIENCE &&
           back_ns - thread.left_ns < thread.quickest_ns / 2;
}

void burst_note_system_call(uint64_t took_ns)
{
    if (thread.records == 1 || took_ns < thread.quickest_ns)
        thread.quickest_ns = took_ns;
}

void burst_leave(void)
{
    thread.left_ns = process_time_ns();
}
