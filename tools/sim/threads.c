#include "sim/threads.h"

#include "sim/lock.h"
#include "sim/profile.h"
#include "sim/signals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* An engine keeps a whole group's private variables on the stack. */
#define STACK_SIZE (64 * MIB)

bool thread_start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    const sigset_t blocked = signals_all_but_faults();
    sigset_t before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool started = pthread_create(&thread, &attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void threads_keep_code(void)
{
    static atomic_bool is_kept;
    Dl_info self;
    if (!atomic_exchange(&is_kept, true) && dladdr(&is_kept, &self))
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void thread_tell_of_loss_at_last(void)
{
    sleep(1);
    sim_lock();
    sim_unlock(sim_device_status());
}
