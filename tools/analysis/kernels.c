#include "analysis/kernels.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "common/contract/simulator_evidence.h"

#define REASON_WHEN_ASKED "ZEALIGN_SIM_KERNELS is skip"

struct met_kernel {
    struct kernel *kernel;
};

struct kernel *kernels_take(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    const char *const key[] = {STRING(name), STRING(reason)};
    struct kernel *kernel =
        map_find_or_add(&report->kernel_map, (struct key){key, sizeof key}, sizeof *kernel, NULL);
    kernel->name = key[0];
    kernel->reason = key[1];
    kernel->is_doubtful = starts_with(kernel->reason, DOUBTFUL_PREFIX);
    kernel->was_asked_for = strcmp(kernel->reason, REASON_WHEN_ASKED) == 0;
    struct met_kernel *met =
        map_find_or_add(&process->kernels, NUMBER_KEY((uintptr_t)kernel), sizeof *met, NULL);
    met->kernel = kernel;
    return kernel;
}

void kernels_count(struct report *report, struct kernel *kernel, uint64_t launches)
{
    uint64_t *total = kernel->is_doubtful ? &report->doubtful_kernels : &report->skipped_kernels;
    *total = add_saturating(*total, launches);
    kernel->launches = add_saturating(kernel->launches, launches);
}

void kernels_end_process(struct process *process, bool may_have_failed)
{
    const struct process_summary *summary = process_summary(process);
    for (struct met_kernel *met = map_first(&process->kernels); met && may_have_failed;
         met = map_next(met)) {
        met->kernel->failed_command = summary->command;
        met->kernel->is_blamed |= !summary->clues[CLUE_TYPE_UNKNOWN].call;
    }
    map_clear(&process->kernels, NULL);
}

static void list(struct report *report, const struct kernel *kernel)
{
    AUTO_FREE char *named = must_format("%s (%s)", kernel->name, kernel->reason);
    if (!kernel->is_doubtful)
        names_add(&report->skipped_kernel_names, named);
    AUTO_FREE char *line =
        kernel->waived_by ? must_format("%s, by %s", named, kernel->waived_by) : must_copy(named);
    names_add(kernel->waived_by     ? &report->kernel_lines.waived
              : kernel->is_doubtful ? &report->kernel_lines.doubtful
                                    : &report->kernel_lines.skipped,
              line);
}

/* A test that checks a result fails when its kernel is skipped, and never reaches what follows. */
static void note_gap(struct report *report, const struct kernel *kernel)
{
    report->failed_after_skip |= kernel->is_blamed;
    AUTO_FREE char *gap =
        kernel->is_blamed
            ? must_format("%s did not end well after the simulator had %s, so it may have stopped "
                          "short of the bug",
                          kernel->failed_command,
                          kernel->is_doubtful ? "run a kernel in doubt" : "skipped a kernel")
            : must_copy("a fault in a skipped or doubtful kernel goes unseen. To accept that for a "
                        "kernel, give --suppress a file with the line " KERNEL_RULE ":NAME");
    names_add(&report->gaps, gap);
}

void kernels_conclude(struct report *report)
{
    for (const struct kernel *kernel = map_first(&report->kernel_map); kernel;
         kernel = map_next(kernel)) {
        list(report, kernel);
        if (kernel_needs_waiver(kernel) && !kernel->waived_by && !report->writes_baseline)
            note_gap(report, kernel);
    }
}
