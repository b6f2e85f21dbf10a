/* Thread-local storage that suits a guest. */
#pragma once

/* Initial-exec: an access neither allocates nor calls into the dynamic linker. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The kernel's id of the calling thread. */
unsigned thread_id(void);
void thread_after_fork(void);
