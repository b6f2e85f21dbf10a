#include "format/facts.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "common/base/escape.h"
#include "common/finding/frame_names.h"
#include "format/phrases.h"
#include "log/reader.h"

#include <stdlib.h>

struct facts {
    struct text *out;
    fact_writer *write;
    struct text value;
};

/* Writes what has gathered in `value`, if anything has. */
static void finish(struct facts *facts, const char *label)
{
    if (facts->value.length)
        facts->write(facts->out, label, facts->value.data);
    text_cut(&facts->value, 0);
}

static void put_remark(struct facts *facts, const char *label, uint64_t count, const char *noun,
                       const char *remark)
{
    if (count)
        facts->write(facts->out, label, LABEL("%s %s", COUNTED(count, noun), remark));
}

static void put_added(struct text *text, const struct usage *usage)
{
    if (usage->added_reserved || usage->added_physical || !usage->rounded_by_caller)
        text_printf(text, "%s physical, %s reserved; ", SHORT_SIZE(usage->added_physical),
                    SHORT_SIZE(usage->added_reserved));
    if (usage->rounded_by_caller)
        text_printf(text, "an unknown amount on %s that the program sized by an answer of %s; ",
                    COUNTED(usage->rounded_by_caller, "object"), SHORT_SIZE(usage->rounded_page));
    text_printf(text, "%s rewritten", COUNTED(usage->totals.rewritten_calls, "call"));
}

static void put_memory(struct facts *facts, const struct report *report)
{
    const struct usage *usage = &report->usage;
    const char *whose = report->process_count > 1 ? ", in the largest process" : "";
    facts->write(facts->out, "Peak reserved",
                 LABEL("%s%s", EXACT_SIZE(usage->totals.peak_reserved), whose));
    facts->write(facts->out, "Peak physical",
                 LABEL("%s%s", EXACT_SIZE(usage->totals.peak_physical), whose));
    text_printf(&facts->value, "%s reserved, %s physical, %s",
                SHORT_SIZE(usage->held.reserved_bytes), SHORT_SIZE(usage->held.physical_bytes),
                COUNTED(usage->held.maps, "map"));
    finish(facts, "Held at the end");
    if (usage->totals.rewritten_calls)
        put_added(&facts->value, usage);
    else
        text_puts(&facts->value, "nothing");
    finish(facts, "Added by the fix");
}

static void put_some(struct text *text, const struct names *names, const char *noun)
{
    if (!names->total)
        return;
    text_printf(text, "; %s (", COUNTED(names->total, noun));
    phrase_names(text, names, ", ");
    text_putc(text, ')');
}

static void put_audience(struct text *text, const struct audience *audience)
{
    put_some(text, &audience->users, "user");
    put_some(text, &audience->jobs, "job");
    if (audience->first_ns)
        text_printf(text, "; from %s to %s", TIME_LABEL(audience->first_ns),
                    TIME_LABEL(audience->last_ns));
}

static void put_program(struct facts *facts, const struct program *program)
{
    static const char *const labels[] = {[NEED_NO] = "Does not need the fix",
                                         [NEED_MAYBE] = "May need the fix",
                                         [NEED_YES] = "Still needs the fix"};
    struct text *value = &facts->value;
    escape_visible(value, *program->path ? program->path : "an unknown program");
    if (*program->script)
        put_visible(value, " %s", program->script);
    put_audience(value, &program->audience);
    if (program->peak_added)
        text_printf(value, "; at most %s added at once", SHORT_SIZE(program->peak_added));
    const struct fix_group *fix = program->need.fix;
    if (fix) {
        put_visible(value, "; %s for %s (", fix_mode_name(fix->mode),
                    *place_owner(&fix->at) ? place_owner(&fix->at) : "unknown code");
        frames_put_own_place(value, &fix->at.stack);
        text_putc(value, ')');
    } else if (program->need.level) {
        text_printf(value, "; %s", program->need.reason);
    }
    finish(facts, labels[program->need.level]);
}

static void put_unended(struct facts *facts, const struct process_summary *process)
{
    struct text *value = &facts->value;
    if (*process->job)
        put_visible(value, "job %s, ", process->job);
    phrase_process(value, process);
    put_visible(value, "; user %s; %s %s; log %s", process->user,
                process->is_running ? "running, and last wrote at" : "last wrote at",
                TIME_LABEL(process->last_ns), process->log);
    finish(facts, "Not seen to end");
}

static void put_audit(struct facts *facts, const struct report *report)
{
    const bool is_on = report->next_stage == STAGE_FIX_OFF;
    for (size_t i = 0; (report->with_fix || report->is_audit) && i < report->program_map.count; i++)
        put_program(facts, report->programs[i]);
    for (size_t i = 0; i < report->process_count; i++)
        if (report->processes[i].is_unended)
            put_unended(facts, &report->processes[i]);
    if (report->next_stage == STAGE_STAY)
        return;
    text_printf(&facts->value, "%s ran %s it, and none needed it. That rests on these logs alone",
                COUNTED(is_on ? report->with_fix : report->process_count, "process"),
                is_on ? "with" : "without");
    put_audience(&facts->value, &report->audience);
    text_puts(&facts->value, "; driver ");
    phrase_drivers(&facts->value, report);
    if (is_on)
        text_puts(&facts->value, ". A job that could not write its log may still need it, so set "
                                 "ZEALIGN_FIX=off and keep the audit on before you remove zealign");
    finish(facts, is_on ? "The fix can be switched off" : "The fix can be retired");
}

void facts_put(struct text *out, const struct report *report, fact_writer *write)
{
    const struct log_counts *counts = &report->sink.counts;
    struct facts facts = {out, write, text_growing()};
    const struct totals *totals = &report->usage.totals;
    const bool is_all_ordinary = report->allocations && !totals->peak_reserved &&
                                 !totals->peak_physical && !totals->rewritten_calls;
    if (report->without_calls < report->process_count && !is_all_ordinary)
        put_memory(&facts, report);
    put_remark(&facts, "Not counted", report->without_calls, "process",
               "that logged findings only");
    put_audit(&facts, report);
    phrase_drivers(&facts.value, report);
    finish(&facts, "Driver");
    phrase_names(&facts.value, &report->loaders, ", ");
    finish(&facts, "Loader");
    phrase_names(&facts.value, &report->sycl_runtimes, ", ");
    finish(&facts, "SYCL runtime");
    put_remark(&facts, "Skipped", report->too_early, "process", "that had ended before --since");
    put_remark(&facts, "Skipped", counts->other_lines, "line", "of other output");
    put_remark(&facts, "Skipped", counts->unknown_records, "record", "of an unknown type");
    put_remark(&facts, "Skipped", counts->ignored_files, "file", "with no log in it");
    free(facts.value.data);
}

void fact_as_line(struct text *out, const char *label, const char *value)
{
    text_printf(out, "%s: %s\n", label, value);
}
