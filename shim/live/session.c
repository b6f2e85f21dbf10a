/* Finds this copy's role, and turns the settings into the setup. */
#include "live/session.h"
#include "live/state.h"
#include "live/transit.h"
#include "os/atfork.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/plain_lookup.h"
#include "os/process.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output_lock.h"
#include "output/publish.h"
#include "output/setup.h"
#include "patch/switch.h"

#include <pthread.h>
#include <sys/auxv.h>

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
    atomic_bool begun, has_called;
    bool has_settings; /* a forked child has its parent's */
    _Atomic uint64_t last_seq;
    int exit_status;
    atomic_bool awaits_exit;
    struct setting_values values; /* under the output lock, once they are loaded */
    char simulator[PATH_MAX]; /* as loaded: a constructor can take no lock that a host may wrap */
    /* Kept until the first call: a process that never uses Level Zero must hear nothing from us. */
    struct text warnings;
    char warning_bytes[2048];
} session;

void session_after_fork(void)
{
    KEEP_ERRNO;
    state_ledger.totals.rewritten_calls = 0;
    transit.arrivals = transit.departures;
    state_lock_after_fork();
    modules_after_fork();
    publish_after_fork();
    session.begun = session.has_called = false;
}

static bool names_a_log(void)
{
    return setup.log[0] || setup.audit[0] || setup.index[0];
}

static void load(void)
{
    process_capture();
    session.warnings = text_over(session.warning_bytes, sizeof session.warning_bytes);
    settings_load(&session.values, session.library_path, &session.warnings);
    struct text simulator = text_over(session.simulator, sizeof session.simulator);
    text_puts(&simulator, session.values.of[SETTING_SIM_DRIVER]);
    setup.log = session.values.of[SETTING_LOG];
    setup.index = session.values.of[SETTING_INDEX];
    setup.audit = session.values.of[SETTING_AUDIT];
    setup.has_log = names_a_log();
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
    if (!session_is_active() || !session.simulator[0])
        return;
    /* libc's own setenv: bash defines another, which is not ready this early. */
    __typeof__(setenv) *set = AS_FUNCTION(__typeof__(setenv) *, lookup_plain(RTLD_NEXT, "setenv"));
    if (set)
        set(ALT_DRIVERS_VARIABLE, session.simulator, 0);
}

static int choose(enum setting_id id, int fallback)
{
    return settings_choose(&session.values, id, fallback, &session.warnings);
}

/* For a host that sets its variables itself, as Python scripts do. Hold the output lock. */
static void read_environment_again(void)
{
    char ignored[2];
    struct text repeated_warnings = text_over(ignored, sizeof ignored);
    settings_read_environment(&session.values, &repeated_warnings);
}

bool session_wants_switch(void)
{
    int mode = FIX_OFF;
    output_lock();
    if (!session.has_settings)
        read_environment_again();
    setting_parse(SETTING_FIX, session.values.of[SETTING_FIX], &mode);
    output_unlock();
    return mode == FIX_FIT;
}

static enum fix_mode choose_fix(void)
{
    const enum fix_mode mode = (enum fix_mode)choose(SETTING_FIX, FIX_OFF);
    if (mode == FIX_FIT || !switch_was_given())
        return mode;
    text_puts(&session.warnings, "zealign: warning: the driver was loaded under ZEALIGN_FIX=fit, "
                                 "which cannot be undone; using fit\n");
    return FIX_FIT;
}

static void configure(bool is_simulated)
{
    read_environment_again();
    /* Addresses of a privileged program are not for whoever started it. */
    const bool discreet = names_a_log() || getauxval(AT_SECURE);
    settings_find_audit(&session.values);
    if (is_simulated) /* which says nothing about the site's GPUs */
        session.values.of[SETTING_AUDIT][0] = '\0';
    if (!*log_file_outermost_index()) /* this process has outlived its run */
        session.values.of[SETTING_INDEX][0] = '\0';
    setup.has_log = names_a_log();
    setup.is_private = settings_choose_private(&session.values, &session.warnings);
    setup.logs_arguments = choose(SETTING_ARGUMENTS, false);
    setup.print = (enum detail)choose(SETTING_PRINT, discreet ? DETAIL_FINDINGS : DETAIL_CALLS);
    setup.record = (enum detail)choose(SETTING_RECORD, DETAIL_CALLS);
    state_history.fix = choose_fix();
    setup.fix = state_history.fix;
    console_write(&session.warnings);
    text_cut(&session.warnings, 0);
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

/* An allocation can open the log before the first recorded call. The settings are read again at
 * that call, since a script may set them in between. */
COLD static void begin(uint32_t driver_version, bool is_call)
{
    struct module sycl;
    const bool has_sycl = module_find_named("libsycl.so", &sycl);
    const bool is_simulated = module_find_named(SIMULATOR_FILE, &(struct module){0});
    output_lock();
    if (!session.has_called && (is_call || !session.begun)) {
        if (!session.has_settings)
            configure(is_simulated);
        session.has_settings |= is_call;
        setup.is_before_calls = !is_call;
        setup.first_seq = session.last_seq + 1;
        setup.driver_version = driver_version;
        setup.sycl_runtime = has_sycl ? sycl.path : NULL;
        session.begun = true; /* first, so that exit waits for the log's first record */
        publish_begin();
        session.has_called = is_call;
    }
    output_unlock();
    if (setup.has_log && !atomic_exchange(&session.awaits_exit, true))
        on_exit(note_exit_status, NULL);
}

bool session_has_called(void)
{
    return session.has_called;
}

COLD void session_begin_calls(uint32_t driver_version)
{
    begin(driver_version, true);
}

bool session_has_begun(void)
{
    return session.begun;
}

uint64_t session_last_seq(void)
{
    return session.last_seq;
}

uint64_t session_number_call(void)
{
    const uint64_t seq = session.last_seq + 1;
    atomic_store_explicit(&session.last_seq, seq, memory_order_relaxed);
    return seq;
}

void session_begin_log(void)
{
    if (!session.begun)
        begin(0, false);
}
