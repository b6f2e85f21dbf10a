#include "sim/vigil.h"

#include "sim/say.h"
#include "sim/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>

#define LONG_BUILD_SECONDS 20

static void wait_for_end(struct vigil *vigil)
{
    while (sem_wait(&vigil->is_over) != 0)
        continue;
}

static void *keep(void *argument)
{
    static atomic_bool has_told;
    struct vigil *vigil = argument;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += LONG_BUILD_SECONDS;
    while (sem_timedwait(&vigil->is_over, &until) != 0) {
        if (errno != ETIMEDOUT)
            continue;
        if (!atomic_exchange(&has_told, true))
            sim_say("the engine has been building a module for %d seconds. A large one takes "
                    "minutes; ZEALIGN_SIM_KERNELS=skip builds none",
                    LONG_BUILD_SECONDS);
        wait_for_end(vigil);
        break;
    }
    return NULL;
}

/* The engine's compiler has handlers of its own meanwhile. They pass these signals on, and would
 * swallow some of the others. */
void vigil_begin(struct vigil *vigil)
{
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP, SIGALRM};
    sigset_t others = signals_all_but_faults(), before;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigdelset(&others, endings[i]);
    sem_init(&vigil->is_over, 0, 0);
    pthread_sigmask(SIG_BLOCK, &others, &before);
    vigil->has_thread = pthread_create(&vigil->thread, NULL, keep, vigil) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void vigil_end(struct vigil *vigil)
{
    sem_post(&vigil->is_over);
    if (vigil->has_thread)
        pthread_join(vigil->thread, NULL);
    sem_destroy(&vigil->is_over);
}
