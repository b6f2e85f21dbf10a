/* A thread that stands in for the caller while that builds a module, which can take minutes. The
 * caller blocks signals then, so that the engine's threads start with them blocked. This thread
 * takes those that ask a process to end, and tells the user what takes so long. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

struct vigil {
    pthread_t thread;
    bool has_thread;
    sem_t is_over;
};

/* Call it before the signals are blocked: one that the caller blocks already stays blocked. */
void vigil_begin(struct vigil *vigil);
void vigil_end(struct vigil *vigil);
