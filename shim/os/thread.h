/* Thread-local storage and locks that suit a guest. */
#pragma once

#include <pthread.h>

/* Initial-exec: an access neither allocates nor calls into the dynamic linker. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Guards what the library knows: the ledger, contexts and queries. It is held for bookkeeping
 * only, never across a call to the driver, the dynamic linker or the output. */
void state_lock(void);
void state_unlock(void);

/* The kernel's id of the calling thread. */
unsigned thread_id(void);
void thread_after_fork(void);
