/* Two habits of code that runs inside someone else's program. */
#pragma once

#include <errno.h>

/* Puts errno back when the scope ends: the host's must outlast what we do. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno
static inline void restore_errno(const int *kept)
{
    errno = *kept;
}

/* Initial-exec: an access neither allocates nor calls into the dynamic linker. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
