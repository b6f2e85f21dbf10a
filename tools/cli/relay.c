#include "cli/relay.h"

#include "base/memory.h"
#include "cli/witness.h"

#include <glob.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    SHORTEST_HOLD_MS = 100,
    LONGEST_HOLD_MS = 1000, /* and as long, a report waits for its signal */
    MERGE_MS = 20,
    POLL_NS = 10000000
};

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Whether any of its threads is running, or waiting for a processor or a disk. */
static bool is_busy(pid_t process)
{
    glob_t threads = {0};
    bool is_found = false;
    if (process > 0)
        (void)glob(LABEL("/proc/%d/task/*/stat", process), GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc && !is_found; i++) {
        char line[128] = "";
        FILE *file = fopen(threads.gl_pathv[i], "re");
        const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
        is_found = name_end && (starts_with(name_end, ") R") || starts_with(name_end, ") D"));
        if (file)
            (void)fclose(file);
    }
    globfree(&threads);
    return is_found;
}

/* On a busy machine the sender may not have got to the witnesses yet, or they to their reports. */
static bool is_due(const struct relay *relay, const struct held_signal *held)
{
    const uint64_t age = now_ms() - held->since_ms;
    if (age < SHORTEST_HOLD_MS || age >= LONGEST_HOLD_MS)
        return age >= LONGEST_HOLD_MS;
    return !is_busy(held->info.si_code <= 0 ? held->info.si_pid : 0) &&
           !is_busy(relay->witnesses[WITNESS_IN_GROUP]) &&
           !is_busy(relay->witnesses[WITNESS_APART]);
}

/* Uses up a report of this signal, if there is a recent one. */
static bool take_sighting(struct sightings *sightings, const struct held_signal *held)
{
    if (sightings->last_ms + LONGEST_HOLD_MS < held->since_ms)
        sightings->count = 0;
    if (!sightings->count)
        return false;
    sightings->count--;
    return true;
}

static void drop(struct relay *relay, size_t index)
{
    relay->is_oldest_due &= index != 0;
    relay->held_count--;
    memmove(&relay->held[index], &relay->held[index + 1],
            (relay->held_count - index) * sizeof *relay->held);
}

/* Forgets a held signal that is not to be passed on, with its reports. */
static void cancel(struct relay *relay, size_t index)
{
    const struct held_signal *held = &relay->held[index];
    for (size_t place = 0; place < WITNESS_COUNT; place++)
        take_sighting(&relay->sightings[place][held->info.si_signo], held);
    drop(relay, index);
}

/* timeout(1) signals its child and at once the whole group. A command gets those as one, since the
 * kernel merges a signal with its pending twin. */
static void cancel_twins_of_oldest(struct relay *relay)
{
    const siginfo_t oldest = relay->held->info;
    const uint64_t until = relay->sightings[WITNESS_IN_GROUP][oldest.si_signo].last_ms + MERGE_MS;
    for (size_t i = relay->held_count; --i && oldest.si_signo < SIGRTMIN;) {
        const struct held_signal *other = &relay->held[i];
        if (other->info.si_signo == oldest.si_signo && other->info.si_code == oldest.si_code &&
            other->info.si_pid == oldest.si_pid && other->since_ms <= until)
            cancel(relay, i);
    }
}

static void settle_oldest(struct relay *relay)
{
    const struct held_signal *held = relay->held;
    const int number = held->info.si_signo;
    const bool reached_group = take_sighting(&relay->sightings[WITNESS_IN_GROUP][number], held);
    const bool reached_job = take_sighting(&relay->sightings[WITNESS_APART][number], held);
    const bool reached_child = reached_job || (reached_group && getpgid(relay->child) == getpgrp());
    /* What the child sends to its parent is not for itself. */
    const bool is_from_child = held->info.si_code <= 0 && held->info.si_pid == relay->child;
    if (!reached_child && !is_from_child) {
        if (held->info.si_code == SI_QUEUE && relay->target > 0)
            sigqueue(relay->target, number, held->info.si_value);
        else
            kill(relay->target, number);
    }
    if (reached_group)
        cancel_twins_of_oldest(relay);
    drop(relay, 0);
}

static bool take_report(struct relay *relay, const siginfo_t *info)
{
    const int number = info->si_value.sival_int;
    for (size_t i = 0; i < WITNESS_COUNT; i++) {
        if (info->si_signo != WITNESS_REPORT || info->si_code != SI_QUEUE || !info->si_pid ||
            info->si_pid != relay->witnesses[i] || number <= 0 || number >= NSIG)
            continue;
        struct sightings *sightings = &relay->sightings[i][number];
        const bool are_stale = sightings->last_ms + 2 * LONGEST_HOLD_MS < now_ms();
        *sightings = (struct sightings){are_stale ? 1 : sightings->count + 1, now_ms()};
        return true;
    }
    return false;
}

void relay_begin(struct relay *relay, char *const *command)
{
    for (size_t i = 0; i < WITNESS_COUNT; i++)
        relay->witnesses[i] = witness_start(command, i == WITNESS_APART);
}

int relay_wait(struct relay *relay, const sigset_t *signals, siginfo_t *info)
{
    for (;;) {
        /* A signal is settled only when the reports that came before it fell due have been read. */
        relay->is_oldest_due |= relay->held_count && is_due(relay, relay->held);
        const struct timespec pause = {.tv_nsec = relay->is_oldest_due ? 0 : POLL_NS};
        const int number = sigtimedwait(signals, info, relay->held_count ? &pause : NULL);
        if (number > 0 && !take_report(relay, info))
            return number;
        if (number < 0 && relay->is_oldest_due)
            settle_oldest(relay);
    }
}

void relay_hold(struct relay *relay, const siginfo_t *info)
{
    /* As in the kernel, SIGCONT and a request to stop cancel each other. */
    for (size_t i = relay->held_count; i--;) {
        const int earlier = relay->held[i].info.si_signo;
        if (info->si_signo == SIGCONT ? signal_suspends(earlier)
                                      : earlier == SIGCONT && signal_suspends(info->si_signo))
            cancel(relay, i);
    }
    relay->held = must_have(reallocarray(relay->held, relay->held_count + 1, sizeof *relay->held));
    relay->held[relay->held_count++] = (struct held_signal){*info, now_ms()};
}

void relay_forget(struct relay *relay, pid_t ended)
{
    for (size_t i = 0; i < WITNESS_COUNT; i++)
        relay->witnesses[i] = relay->witnesses[i] == ended ? 0 : relay->witnesses[i];
}

void relay_end(struct relay *relay)
{
    for (size_t i = 0; i < WITNESS_COUNT; i++)
        witness_end(relay->witnesses[i]);
    free(relay->held);
}
