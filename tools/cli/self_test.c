/* `probe --self-test`: checks the bug, each fix, and what zealign believes of the driver. */
#include "cli/self_test.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "base/subprocess.h"
#include "cli/exercises.h"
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

struct outcome {
    char text[1024];
    int status; /* of the process, as waitpid gives it */
};

/* `mode` is the name of a fix mode, or NULL for the bare driver. */
static struct outcome in_child(unsigned device, const char *mode, void (*exercise)(const char *),
                               const char *argument)
{
    struct outcome outcome = {0};
    FILE *output;
    const pid_t child = fork_with_output(&output);
    if (child < 0)
        give_up("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        (void)setvbuf(stdout, NULL, _IONBF, 0);
        if (exercise == exercise_script) /* some drivers crash on these, and say so */
            close(STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        mallopt(M_PERTURB, 165); /* those crashes are uses after free, which this makes certain */
        alarm(SECONDS_FOR_EACH);
        setenv(settings[SETTING_FIX].name, mode ? mode : fix_mode_name(FIX_OFF), 1);
        if (!exercise_open(device, mode != NULL))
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

/* Returns whether fit moved the right bytes. */
static bool try_fixes(struct text *out, unsigned device)
{
    static const enum fix_mode modes[] = {FIX_OFF, FIX_FIT, FIX_GROW, FIX_QUERY, FIX_AUTO};
    bool fit_works = false;
    text_printf(out, "  %-6s %-24s %s\n", "fix", "a reservation each", "a packed pool");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *mode = fix_mode_name(modes[i]);
        const struct outcome own = in_child(device, mode, exercise_chunks, "own");
        const struct outcome packed = in_child(device, mode, exercise_chunks, "packed");
        text_printf(out, "  %-6s %-24s %s\n", mode, own.text, packed.text);
        fit_works |= modes[i] == FIX_FIT && strcmp(own.text, "right bytes") == 0 &&
                     strcmp(packed.text, own.text) == 0;
    }
    return fit_works;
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
        const struct outcome got = in_child(device, NULL, exercise_script, strchr(script, ':') + 1);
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
    struct text out = text_growing();
    unsigned device = 0;
    unsigned cured = 0;
    text_puts(&out, "zealign " ZEALIGN_VERSION " self-test\n");
    for (;; device++) {
        const struct outcome facts = in_child(device, NULL, exercise_describe, "Device");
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
