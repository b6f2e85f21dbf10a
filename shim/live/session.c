/* Finds this copy's role, and moves the process from stage to stage. */
#include "live/session.h"
#include "live/state.h"
#include "os/atfork.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/plain_lookup.h"
#include "os/process.h"
#include "os/streams.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output_lock.h"
#include "output/publish.h"
#include "patch/switch.h"

#include <pthread.h>
#include <unistd.h>

EXPORT extern const char zealign_version[];
const char zealign_version[] = ZEALIGN_VERSION;

enum role {
    ROLE_UNKNOWN,
    ROLE_ACTIVE,
    ROLE_SECOND_COPY
};

static struct {
    _Atomic(enum role) role;
    _Atomic(const char *) library_path;
    const char *simulator;
    atomic_bool awaits_exit; /* a forked child has its parent's handler */
    int exit_status;
} session;

void session_after_fork(void)
{
    KEEP_ERRNO;
    log_file_after_fork();
    this_process_forget();
    output_after_fork();
    state_unlock();
}

static void load(void)
{
    process_capture();
    streams_capture();
    session.simulator = config_load(session.library_path);
    session.exit_status = -1;
    atfork_guard_state(session_after_fork);
}

COLD static void find_role(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* The dynamic linker is asked first: its lock may be held by a thread that waits for us. */
    KEEP_ERRNO;
    struct module self;
    session.library_path = module_find(&session.role, &self) ? self.path : "";
    const bool is_first = module_is_ours(lookup_plain(RTLD_DEFAULT, LIBRARY_MARK));
    if (is_first)
        pthread_once(&once, load);
    session.role = is_first ? ROLE_ACTIVE : ROLE_SECOND_COPY;
}

bool session_is_active(void)
{
    if (session.role == ROLE_UNKNOWN)
        find_role();
    return session.role == ROLE_ACTIVE;
}

__attribute__((constructor)) static void at_load(void)
{
    if (!session_is_active() || !*session.simulator)
        return;
    /* libc's own setenv: bash defines another, which is not ready this early. */
    __typeof__(setenv) *set = AS_FUNCTION(__typeof__(setenv) *, lookup_plain(RTLD_NEXT, "setenv"));
    if (set)
        set(ALT_DRIVERS_VARIABLE, session.simulator, 0);
}

bool session_wants_switch(void)
{
    output_lock();
    const bool wants_switch = config_wanted_fix() == FIX_FIT;
    output_unlock();
    return wants_switch;
}

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    session.exit_status = status & 0xff;
}

int session_exit_status(void)
{
    return session.exit_status;
}

/* Hold the output lock. */
static void begin_log(enum stage stage, uint32_t driver_version)
{
    state_lock();
    const struct beginning beginning = {.pid = (uint64_t)getpid(),
                                        .first_seq = state.last_seq + 1,
                                        .rewritten_before = state.ledger.totals.rewritten_calls,
                                        .driver_version = driver_version,
                                        .is_before_calls = stage < STAGE_CALLING};
    state_unlock();
    this_process.stage = STAGE_LOGGING; /* first, so that exit waits for the log's first record */
    publish_begin(beginning);
}

void session_advance(enum stage stage, uint32_t driver_version)
{
    KEEP_ERRNO;
    const bool opens_log = stage >= STAGE_LOGGING;
    output_lock();
    if (!session_has_reached(stage)) {
        const struct text *warnings = config_renew(stage, switch_was_given());
        if (warnings)
            console_write(warnings);
        if (opens_log)
            begin_log(stage, driver_version);
        this_process.stage = stage;
    }
    output_unlock();
    if (opens_log && config_now()->has_log && !atomic_exchange(&session.awaits_exit, true))
        on_exit(note_exit_status, NULL);
}
