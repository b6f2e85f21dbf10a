#include "session.h"

#include "contexts.h"
#include "contract/version.h"
#include "entry/lookup.h"
#include "os/process.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output.h"
#include "output/record.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

EXPORT extern const char zealign_version[];
const char zealign_version[] = ZEALIGN_VERSION;

atomic_bool session_is_quiet;
THREAD_LOCAL uint64_t session_uncounted_calls;
_Atomic uint64_t session_last_seq;
enum fix_mode session_fix;

enum role {
    ROLE_UNKNOWN,
    ROLE_ACTIVE,
    ROLE_SECOND_COPY
};

static _Atomic(enum role) role;
static _Atomic(const char *) library_path;
static atomic_bool begun;
static bool configured;
static struct setting_values values;
static struct start_facts facts;

/* Kept until the first call: a process that never uses Level Zero must hear nothing from us. */
static char warning_bytes[2048];
static struct text warnings;

static void after_fork_in_child(void)
{
    const int saved_errno = errno;
    state_unlock();
    thread_after_fork();
    stack_after_fork();
    output_after_fork();
    log_file_after_fork();
    begun = false;
    session_uncounted_calls = 0;
    session_is_quiet = false;
    errno = saved_errno;
}

static void load(void)
{
    process_capture();
    warnings = text_over(warning_bytes, sizeof warning_bytes);
    settings_load(&values, library_path, &warnings);
    pthread_atfork(state_lock, state_unlock, after_fork_in_child);
}

bool session_is_active(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (role == ROLE_UNKNOWN) {
        /* The dynamic linker is asked first: its lock may be held by a thread that waits for us. */
        const int saved_errno = errno;
        struct module self;
        library_path = module_find(&role, &self) ? self.path : "";
        const bool is_first = module_is_ours(lookup_plain(RTLD_DEFAULT, LIBRARY_MARK));
        if (is_first)
            pthread_once(&once, load);
        role = is_first ? ROLE_ACTIVE : ROLE_SECOND_COPY;
        errno = saved_errno;
    }
    return role == ROLE_ACTIVE;
}

__attribute__((constructor)) static void at_load(void)
{
    if (!session_is_active() || !values.of[SETTING_SIM_DRIVER][0] || getenv(ALT_DRIVERS_VARIABLE))
        return;
    /* libc's own setenv: bash defines another, which is not ready this early. */
    __typeof__(setenv) *set = AS_FUNCTION(__typeof__(setenv) *, lookup_plain(RTLD_NEXT, "setenv"));
    if (set)
        set(ALT_DRIVERS_VARIABLE, values.of[SETTING_SIM_DRIVER], 0);
}

/* The log stays open: the destructors of the program's own libraries run later, and make calls. */
__attribute__((destructor)) static void at_exit(void)
{
    if (begun && facts.log[0])
        record_end(session_last_seq + session_uncounted_calls + 1 - facts.first_seq);
}

void session_warn_of_deep_binding(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!deep_binding_is_on() || atomic_flag_test_and_set(&told))
        return;
    console_say("warning: %s is set, so SYCL's calls bypass zealign and are neither seen nor "
                "fixed; unset it",
                DEEP_BIND_VARIABLE);
}

static void configure(void)
{
    /* Once more, for a host that sets its variables itself, as Python scripts do. */
    char ignored[2];
    struct text repeated = text_over(ignored, sizeof ignored);
    settings_read_environment(&values, &repeated);

    /* Addresses of a privileged program are not for whoever started it. */
    const bool discreet = values.of[SETTING_LOG][0] || getauxval(AT_SECURE);
    facts.log = values.of[SETTING_LOG];
    facts.print = (enum detail)settings_choose(
        &values, SETTING_PRINT, discreet ? DETAIL_FINDINGS : DETAIL_CALLS, &warnings);
    facts.record = (enum detail)settings_choose(&values, SETTING_RECORD, DETAIL_CALLS, &warnings);
    session_fix = (enum fix_mode)settings_choose(&values, SETTING_FIX, FIX_OFF, &warnings);
    console_write(&warnings);
    configured = true;
}

static struct versions ask_versions(const struct loader *loader, ze_context_handle_t context)
{
    struct versions versions = {0};
    zel_component_version_t components[8];
    size_t count = COUNT_OF(components);
    memset(components, 0, sizeof components);

    /* Without a context the loader may not be initialised, and is then not safe to ask. */
    ze_driver_handle_t driver = contexts_driver(loader, context);
    if (driver && REAL(loader, zelLoaderGetVersions) &&
        REAL(loader, zelLoaderGetVersions)(&count, components) == ZE_RESULT_SUCCESS) {
        for (size_t i = 0; i < COUNT_OF(components); i++)
            if (strcmp(components[i].component_name, "loader") == 0)
                versions.loader = components[i].component_lib_version;
    }
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (driver && REAL(loader, zeDriverGetProperties) &&
        REAL(loader, zeDriverGetProperties)(driver, &properties) == ZE_RESULT_SUCCESS)
        versions.driver = properties.driverVersion;
    return versions;
}

static bool logs(enum detail detail)
{
    return facts.log[0] && facts.record <= detail;
}

void session_begin(const struct loader *loader, ze_context_handle_t context)
{
    if (begun)
        return;
    session_warn_of_deep_binding();
    const struct versions versions = ask_versions(loader, context);

    output_lock();
    if (!begun) {
        if (!configured)
            configure();
        facts.first_seq = session_last_seq + 1;
        if (facts.log[0]) {
            log_file_open(facts.log, values.of[SETTING_INDEX]);
            record_start(&facts, session_fix, &versions);
        }
        begun = true;
        session_is_quiet = facts.print != DETAIL_CALLS && !logs(DETAIL_CALLS);
    }
    output_unlock();
}

void session_report_call(const struct call *call)
{
    if (logs(DETAIL_CALLS))
        record_call(call);
    if (facts.print != DETAIL_NONE && call_is_rewritten(call))
        console_announce_fix(call, session_fix);
    if (facts.print == DETAIL_CALLS)
        console_call(call);
}

void session_report_finding(const struct finding *finding)
{
    if (logs(DETAIL_FINDINGS))
        record_finding(finding);
    if (facts.print != DETAIL_NONE)
        console_finding(finding, facts.log[0] != '\0');
}
