#include "sim/signals.h"

#include "common/base/macros.h"
#include "sim/engine_code.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STAND_IN_COUNT = 16,
    SIGNAL_COUNT = 32 /* no engine touches the real-time signals above */
};

typedef void handler_function(int number, siginfo_t *info, void *context);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction hosts[SIGNAL_COUNT];
static _Atomic(fault_function *) catcher;
static atomic_uint stalls; /* counts their starts and their ends, so it is odd during one */

/* A fault may reach its handler when the stall that caused it is over. So each thread tries once
 * more after any stall that is new to it, and a true fault then comes again. */
static bool sits_out_a_stall(void)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned seen;
    const unsigned before = seen;
    while ((seen = stalls) % 2)
        sched_yield();
    return seen != before;
}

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

/* A host that installs a handler while a kernel runs is given ours as the one that it replaced, and
 * may call that or put it back at any later time. So each handler that we displace has a stand-in
 * of its own, which means that handler for good. */
static struct displaced {
    int number; /* 0 while the stand-in is unused */
    struct sigaction action;
} displaced[STAND_IN_COUNT];

static bool can_be_called(const struct sigaction *host)
{
    return host->sa_handler != SIG_DFL && host->sa_handler != SIG_IGN &&
           !((unsigned)host->sa_flags & SA_RESETHAND);
}

static void on_signal(const struct sigaction *host, int number, siginfo_t *info, void *context)
{
    struct sigaction installed;
    sigaction(number, NULL, &installed);
    /* A handler that was given no details has none to pass on to us. */
    const bool is_fault = (installed.sa_flags & SA_SIGINFO) && info && info->si_code > 0;
    if (is_fault && number == SIGSEGV && info->si_code == SEGV_ACCERR && sits_out_a_stall())
        return;
    if (is_fault && context)
        stop_if_in_kernel(info, context);
    if (!can_be_called(host)) {
        /* The host gets it exactly as it would have, when the instruction faults again. */
        sigaction(number, host, NULL);
        if (!is_fault)
            (void)raise(number);
    } else if (host->sa_flags & SA_SIGINFO) {
        host->sa_sigaction(number, info, context);
    } else {
        host->sa_handler(number);
    }
}

#define STAND_IN(index)                                                                            \
    static void stand_in_##index(int number, siginfo_t *info, void *context)                       \
    {                                                                                              \
        on_signal(&displaced[index].action, number, info, context);                                \
    }

/* clang-format off */
STAND_IN(0) STAND_IN(1) STAND_IN(2) STAND_IN(3) STAND_IN(4) STAND_IN(5) STAND_IN(6) STAND_IN(7)
STAND_IN(8) STAND_IN(9) STAND_IN(10) STAND_IN(11) STAND_IN(12) STAND_IN(13) STAND_IN(14)
STAND_IN(15)

static handler_function *const stand_ins[STAND_IN_COUNT] = {
    stand_in_0, stand_in_1, stand_in_2, stand_in_3, stand_in_4, stand_in_5, stand_in_6, stand_in_7,
    stand_in_8, stand_in_9, stand_in_10, stand_in_11, stand_in_12, stand_in_13, stand_in_14,
    stand_in_15};
/* clang-format on */

/* The host's action that `action` stands in for, or NULL if it is no stand-in. */
static const struct sigaction *displaced_by(const struct sigaction *action)
{
    for (size_t i = 0; i < STAND_IN_COUNT; i++)
        if (action->sa_sigaction == stand_ins[i])
            return &displaced[i].action;
    return NULL;
}

/* With no stand-in left, the host's handler stays, and gets a kernel's faults too. */
static struct sigaction stand_in_for(int number, const struct sigaction *host)
{
    for (size_t i = 0; i < STAND_IN_COUNT; i++) {
        struct displaced *each = &displaced[i];
        const bool is_same = each->number == number && each->action.sa_handler == host->sa_handler;
        if (is_same || !each->number) {
            *each = (struct displaced){number, *host};
            /* The host's handler is to run on the stack, and with the mask, that it asked for. */
            const int flags = can_be_called(host) ? host->sa_flags : SA_ONSTACK;
            return (struct sigaction){.sa_sigaction = stand_ins[i],
                                      .sa_mask = host->sa_mask,
                                      .sa_flags = flags | SA_SIGINFO};
        }
    }
    return *host;
}

/* Notes the handler that the host has set, and puts back the one that should be there. */
static void settle(int number)
{
    static bool has_looked[SIGNAL_COUNT];
    struct sigaction now;
    pthread_mutex_lock(&mutex);
    sigaction(number, NULL, &now);
    const struct sigaction *meant = displaced_by(&now);
    const bool has_changed = has_looked[number] && now.sa_handler != hosts[number].sa_handler;
    const bool is_engines = has_changed && !meant && engine_code_holds((uintptr_t)now.sa_handler);
    if (!is_engines)
        hosts[number] = meant ? *meant : now;
    const bool catches = (catcher || stalls % 2) && (number == SIGSEGV || number == SIGBUS);
    if (catches ? !meant : meant || is_engines) {
        const struct sigaction due = catches ? stand_in_for(number, &hosts[number]) : hosts[number];
        sigaction(number, &due, NULL);
    }
    has_looked[number] = true;
    pthread_mutex_unlock(&mutex);
}

void signals_settle(void)
{
    for (int number = 1; number < SIGNAL_COUNT; number++)
        settle(number);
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
    signals_settle();
}

void signals_leave_engine(const struct thread_signals *saved)
{
    signals_settle();
    sigaltstack(&saved->stack, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
}

void signals_catch_faults(fault_function *on_fault)
{
    if (atomic_exchange(&catcher, on_fault) == on_fault)
        return;
    settle(SIGSEGV);
    settle(SIGBUS);
}

void signals_stall_writers(void)
{
    stalls++;
    settle(SIGSEGV);
}

void signals_resume_writers(void)
{
    stalls++;
    settle(SIGSEGV);
}
