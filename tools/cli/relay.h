/* Passes this process's signals on to its command, unless the command was sent them too: through
 * the process group, or one by one as Slurm and systemd do. Each signal is held for a moment, in
 * which two witnesses can report it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum witness_place {
    WITNESS_IN_GROUP,
    WITNESS_APART, /* only a signal to the whole job reaches it */
    WITNESS_COUNT
};

struct held_signal {
    siginfo_t info;
    uint64_t since_ms;
};

/* Reports of one signal by one witness, which no signal of ours has been matched with yet. */
struct sightings {
    unsigned count;
    uint64_t last_ms;
};

struct relay {
    pid_t child;
    pid_t target; /* the child, or the group that it leads */
    pid_t witnesses[WITNESS_COUNT];
    struct sightings sightings[WITNESS_COUNT][NSIG];
    struct held_signal *held; /* oldest first */
    size_t held_count;
    bool is_oldest_due;
};

/* Set `child` and `target`, and zero the rest. The child must not have started its command yet. */
void relay_begin(struct relay *relay, char *const *command);

/* Waits for one of these blocked signals, and passes on those that are due meanwhile. */
int relay_wait(struct relay *relay, const sigset_t *signals, siginfo_t *info);

/* Has that signal passed on, if need be, during a later wait. */
void relay_hold(struct relay *relay, const siginfo_t *info);

/* Call for each other child that has been reaped. */
void relay_forget(struct relay *relay, pid_t ended);

void relay_end(struct relay *relay);

/* The signals by which job control asks a process to stop. */
static inline bool signal_suspends(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}
