#include "os/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL unsigned known_id;

void state_lock(void)
{
    pthread_mutex_lock(&state_mutex);
}

void state_unlock(void)
{
    pthread_mutex_unlock(&state_mutex);
}

unsigned thread_id(void)
{
    if (!known_id)
        known_id = (unsigned)syscall(SYS_gettid);
    return known_id;
}

void thread_after_fork(void)
{
    known_id = 0;
}
