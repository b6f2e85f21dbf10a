/* The output lock, on a mutex. */
#include "output/output_lock.h"
#include "os/guest.h"

#include <pthread.h>
#include <signal.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL volatile sig_atomic_t depth;
static THREAD_LOCAL int cancel_state;

void output_lock(void)
{
    if (depth++)
        return;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&mutex);
}

void output_unlock(void)
{
    if (depth == 1) {
        pthread_mutex_unlock(&mutex);
        pthread_setcancelstate(cancel_state, NULL);
    }
    depth--;
}

struct text output_scratch(void)
{
    static char bytes[128 * 1024];
    return text_over(bytes, sizeof bytes);
}

/* fork does not wait for this lock, whose holder may be stuck on a full pipe. */
void output_after_fork(void)
{
    if (!depth)
        mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
