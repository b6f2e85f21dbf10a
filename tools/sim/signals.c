#include "sim/signals.h"

#include "common/base/macros.h"
#include "sim/engine_code.h"

#include <pthread.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    SIGNAL_COUNT = 32 /* no engine touches the real-time signals above */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction hosts[SIGNAL_COUNT];
static _Atomic(fault_function *) catcher;

/* Returns only if the fault is not a kernel's. */
static void stop_if_in_kernel(const siginfo_t *info, const ucontext_t *context)
{
#ifdef __x86_64__
    const greg_t *registers = context->uc_mcontext.gregs;
    const greg_t write_bit = 2; /* of a page fault's error code */
    fault_function *on_fault = catcher;
    if (!on_fault || !engine_code_owns_thread((uintptr_t)registers[REG_RSP]))
        return;
    on_fault(info->si_addr, registers[REG_ERR] & write_bit);
    for (;;)
        pause();
#endif
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    const bool is_fault = info->si_code > 0;
    if (is_fault)
        stop_if_in_kernel(info, context);
    /* The host's handler gets it exactly as it would have, when the instruction faults again. */
    sigaction(number, &hosts[number], NULL);
    if (!is_fault)
        (void)raise(number);
}

/* Notes the handlers that the host has set, and puts back those that should be there. */
static void settle_handlers(void)
{
    static bool has_looked;
    const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    pthread_mutex_lock(&mutex);
    for (int number = 1; number < SIGNAL_COUNT; number++) {
        struct sigaction now;
        sigaction(number, NULL, &now);
        const bool has_changed = has_looked && now.sa_handler != hosts[number].sa_handler;
        const bool is_foreign = has_changed && (now.sa_sigaction == on_signal ||
                                                engine_code_holds((uintptr_t)now.sa_handler));
        if (!is_foreign)
            hosts[number] = now;
        if (catcher && (number == SIGSEGV || number == SIGBUS))
            sigaction(number, &ours, NULL);
        else if (is_foreign)
            sigaction(number, &hosts[number], NULL);
    }
    has_looked = true;
    pthread_mutex_unlock(&mutex);
}

sigset_t signals_all_but_faults(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    return blocked;
}

void signals_enter_engine(struct thread_signals *saved)
{
    const sigset_t blocked = signals_all_but_faults();
    pthread_sigmask(SIG_SETMASK, &blocked, &saved->mask);
    sigaltstack(NULL, &saved->stack);
    engine_code_note_visitor();
    settle_handlers();
}

void signals_leave_engine(const struct thread_signals *saved)
{
    settle_handlers();
    sigaltstack(&saved->stack, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
}

void signals_catch_faults(fault_function *on_fault)
{
    catcher = on_fault;
    settle_handlers();
}
