/* `probe --self-test`: checks the bug, each fix, and what zealign believes of the driver. */
#include "cli/self_test.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "base/subprocess.h"
#include "cli/exercises.h"
#include "cli/preload_self.h"
#include "common/contract/settings.h"
#include "common/driver/releases.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the releases that have been run answered: scripts, each followed by its indented answers. */
extern const char known_answers[] __attribute__((visibility("hidden")));
__asm__(".pushsection .rodata\n.globl known_answers\n.hidden known_answers\nknown_answers: .incbin "
        "\"tests/drivers.txt\"\n.byte 0\n.popsection");

enum {
    SECONDS_FOR_EACH = 30,
    NO_SUCH_DEVICE = 3
};

#define ROW_FORMAT "  %-6s %-23s %-23s %s\n"

struct outcome {
    char text[1024];
    int status; /* of the process, as waitpid gives it */
};

/* What becomes of a child's standard error. */
enum errors {
    ERRORS_SHOWN,
    ERRORS_DROPPED,
    ERRORS_KEPT /* in the outcome, with the library's findings */
};

static struct outcome in_child(unsigned device, enum fix_mode mode, enum errors errors,
                               void (*exercise)(const char *), const char *argument)
{
    struct outcome outcome = {0};
    FILE *output;
    const pid_t child = fork_with_output(&output);
    if (child < 0)
        give_up("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        (void)setvbuf(stdout, NULL, _IONBF, 0);
        if (errors == ERRORS_DROPPED)
            close(STDERR_FILENO);
        if (errors == ERRORS_KEPT) {
            dup2(STDOUT_FILENO, STDERR_FILENO);
            setenv(settings[SETTING_PRINT].name,
                   setting_choice_name(SETTING_PRINT, DETAIL_FINDINGS), 1);
        }
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        mallopt(M_PERTURB, 165); /* those crashes are uses after free, which this makes certain */
        alarm(SECONDS_FOR_EACH);
        setenv(settings[SETTING_FIX].name, fix_mode_name(mode), 1);
        if (!exercise_open(device))
            _Exit(NO_SUCH_DEVICE);
        exercise(argument);
        _Exit(EXIT_SUCCESS);
    }
    struct text text = text_over(outcome.text, sizeof outcome.text);
    for (int byte; (byte = getc(output)) != EOF;)
        text_putc(&text, (char)byte);
    (void)fclose(output);
    waitpid(child, &outcome.status, 0);
    if (WIFSIGNALED(outcome.status))
        text_puts(&text, WTERMSIG(outcome.status) == SIGALRM ? "hang" : "crash");
    return outcome;
}

/* One mode's outcome for each layout of chunks. */
struct row {
    struct outcome own, packed, peer;
};

static bool says(const struct outcome *outcome, const char *text)
{
    return strcmp(outcome->text, text) == 0;
}

static bool was_accepted(const struct outcome *outcome)
{
    return says(outcome, RIGHT_BYTES) || says(outcome, WRONG_BYTES);
}

static bool is_all_right(const struct row *row)
{
    const bool peer_is_right = says(&row->peer, RIGHT_BYTES) || says(&row->peer, NO_PEER);
    return says(&row->own, RIGHT_BYTES) && says(&row->packed, RIGHT_BYTES) && peer_is_right;
}

static struct row try_mode(struct text *out, unsigned device, enum fix_mode mode)
{
    struct row row;
    row.own = in_child(device, mode, ERRORS_SHOWN, exercise_chunks, "own");
    row.packed = in_child(device, mode, ERRORS_SHOWN, exercise_chunks, "packed");
    row.peer = in_child(device, mode, ERRORS_SHOWN, exercise_chunks, "peer");
    text_printf(out, ROW_FORMAT, fix_mode_name(mode), row.own.text, row.packed.text, row.peer.text);
    return row;
}

/* Growing cannot serve the packed pool, so only the switch can have let it pass. */
static void put_switch(struct text *out, unsigned device, const struct row *off,
                       const struct row *fit)
{
    if (was_accepted(&off->packed)) {
        text_puts(out, "  The driver takes these chunks as they are, so fit has nothing to do.\n");
    } else if (was_accepted(&fit->packed)) {
        text_puts(out, "  The driver's switch, on which fit rests, took.\n");
    } else {
        const struct outcome told = in_child(device, FIX_FIT, ERRORS_KEPT, exercise_chunks, "own");
        const char *reason = strstr(told.text, "fit acts as grow");
        if (reason)
            put_visible(out, "  The driver's switch did not take: %.*s\n",
                        (int)strcspn(reason, "\n"), reason);
        else
            text_puts(out, "  It is not known whether the driver's switch took.\n");
    }
}

static void put_speed(struct text *out, unsigned device, const char *title, enum fix_mode mode,
                      const char *layout)
{
    text_printf(out, "    %-38s %s\n", title,
                in_child(device, mode, ERRORS_SHOWN, exercise_speed, layout).text);
}

/* Returns whether fit moved the right bytes. */
static bool try_fixes(struct text *out, unsigned device)
{
    text_printf(out, ROW_FORMAT, "fix", "a reservation each", "a packed pool", "from another card");
    const struct row off = try_mode(out, device, FIX_OFF);
    const struct row fit = try_mode(out, device, FIX_FIT);
    try_mode(out, device, FIX_GROW);
    try_mode(out, device, FIX_QUERY);
    try_mode(out, device, FIX_AUTO);
    put_switch(out, device, &off, &fit);
    /* A copy that moves no bytes has no speed. */
    if (says(&fit.packed, RIGHT_BYTES)) {
        text_puts(out, "  The speed of a copy between two large chunks:\n");
        put_speed(out, device, "aligned, without fit", FIX_OFF, "aligned");
        put_speed(out, device, "aligned, with fit", FIX_FIT, "aligned");
        put_speed(out, device, "of a size and address that need fit", FIX_FIT, "odd");
    }
    return is_all_right(&fit);
}

/* The release in known_answers that this build is taken to be most like. */
static const char *nearest_release(uint32_t build)
{
    const struct driver *driver = driver_for(0x01030000 + build);
    return !driver_has(driver, TWO_PAGE_SIZES)       ? "22.43"
           : !driver_has(driver, RESERVES_CPU_PAGES) ? "24.35"
           : !driver_has(driver, CHECKS_UNMAP_SIZE)  ? "25.18"
           : !driver_has(driver, CHECKS_ADDRESSES)   ? "26.22"
                                                     : "26.27";
}

static void compare_answers(struct text *out, unsigned device, const char *release)
{
    AUTO_FREE char *lines = must_copy(known_answers);
    const char *script = "";
    unsigned same = 0;
    unsigned all = 0;
    for (char *rest = lines, *line; (line = strtok_r(rest, "\n", &rest));) {
        script = *line == ' ' || *line == '#' ? script : line;
        if (*line != ' ' || !starts_with(line + 2, release))
            continue;
        const char *expected = strchr(line, ':') + 2;
        /* Some drivers crash on these, and say so. */
        const struct outcome got =
            in_child(device, FIX_OFF, ERRORS_DROPPED, exercise_script, strchr(script, ':') + 1);
        all++;
        if (strcmp(got.text, expected) == 0)
            same++;
        else
            text_printf(out, "  Differs in %s\n    %s: %s\n    here:  %s\n", script, release,
                        expected, got.text);
    }
    text_printf(
        out, "  %u of %u scripts get the answers of %s, the nearest release that has been run.\n",
        same, all, release);
}

int self_test(void)
{
    preload_self();
    struct text out = text_growing();
    unsigned device = 0;
    unsigned cured = 0;
    text_puts(&out, "zealign " ZEALIGN_VERSION " self-test\n");
    for (;; device++) {
        const struct outcome facts =
            in_child(device, FIX_OFF, ERRORS_SHOWN, exercise_describe, "Device");
        if (facts.status == W_EXITCODE(STATUS_TROUBLE, 0)) /* it has said why */
            exit(STATUS_TROUBLE);
        if (facts.status)
            break;
        char *name;
        const uint32_t build = (uint32_t)strtoul(facts.text, &name, 10);
        text_putc(&out, '\n');
        put_visible(&out, "%s, driver %s\n", name + (*name == ' '), driver_name(build).chars);
        cured += try_fixes(&out, device);
        compare_answers(&out, device, nearest_release(build));
    }
    if (device == 0)
        give_up("the driver crashed or hung before it had named a device");
    text_printf(&out, "\n%s: fit moved the right bytes on %u of %u devices.\n",
                cured == device ? "Passed" : "FAILED", cured, device);
    write_output(&out, NULL);
    return cured == device ? STATUS_CLEAN : STATUS_FINDINGS;
}
