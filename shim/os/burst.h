/* Tells when the host cannot have touched the log since this thread's last record.
 *
 * Before each record, two system calls check that the descriptor is still ours and that no limit
 * on file size has been set. They cost half as much again as the write. But closing a descriptor or
 * setting a limit is a system call too, and a thread that was away for less than half the time of
 * the quickest one cannot have made any. What other threads do is a race with or without the
 * checks, and is looked at every sixteenth record. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `back_ns` is when this thread began the record. */
bool burst_goes_on(uint64_t back_ns);

void burst_note_system_call(uint64_t took_ns);

/* Call when the thread is about to return to the host. */
void burst_leave(void);
