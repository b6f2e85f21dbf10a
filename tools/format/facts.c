/* What a report says beside its findings: memory, versions, and what it skipped. */
#include "format/formats.h"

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
    if (!count)
        return;
    put_count(&facts->value, count, noun);
    text_printf(&facts->value, " %s", remark);
    finish(facts, label);
}

static void put_names(struct facts *facts, const char *label, const struct names *names)
{
    phrase_names(&facts->value, names, ", ");
    finish(facts, label);
}

static void put_added(struct text *text, const struct usage *usage)
{
    if (!usage->rewritten_calls) {
        text_puts(text, "nothing");
        return;
    }
    if (usage->added_reserved || usage->added_physical || !usage->rounded_by_caller)
        text_printf(text, "%s physical, %s reserved; ", SHORT_SIZE(usage->added_physical),
                    SHORT_SIZE(usage->added_reserved));
    if (usage->rounded_by_caller) {
        text_printf(text, "an unknown amount on ");
        put_count(text, usage->rounded_by_caller, "object");
        text_printf(text, " that the program sized by an answer of %s; ",
                    SHORT_SIZE(usage->rounded_page));
    }
    put_count(text, usage->rewritten_calls, "call");
    text_puts(text, " rewritten");
}

static void put_memory(struct facts *facts, const struct report *report)
{
    const struct usage *usage = &report->usage;
    const char *whose = report->process_count > 1 ? ", in the largest process" : "";
    struct text *value = &facts->value;
    text_printf(value, "%s%s", EXACT_SIZE(usage->peak_reserved), whose);
    finish(facts, "Peak reserved");
    text_printf(value, "%s%s", EXACT_SIZE(usage->peak_physical), whose);
    finish(facts, "Peak physical");
    text_printf(value, "%s reserved, %s physical, ", SHORT_SIZE(usage->held.reserved_bytes),
                SHORT_SIZE(usage->held.physical_bytes));
    put_count(value, usage->held.maps, "map");
    finish(facts, "Held at the end");
    put_added(value, usage);
    finish(facts, "Added by the fix");
}

static void put_devices(struct facts *facts, const struct report *report)
{
    const struct process_summary *process = &report->processes[report->fullest - 1];
    struct text *value = &facts->value;
    for (const struct device_usage *device = process->devices;
         device < process->devices + process->device_count; device++) {
        phrase_device(value, device);
        text_printf(value, ": peak %s of %s", SHORT_SIZE(device->peak), SHORT_SIZE(device->size));
        for (const struct holder *holder = device->last.holders;
             holder < device->last.holders + 3 && holder->at_peak; holder++) {
            text_printf(value, ", %s by ", SHORT_SIZE(holder->at_peak));
            escape_visible(value, holder->module);
        }
        if (device->borrowed)
            text_printf(value, "; and %s of other cards' memory made resident",
                        SHORT_SIZE(device->borrowed));
        text_puts(value, report->process_count > 1 ? "; in the largest process" : "");
        finish(facts, "Card");
    }
}

static void put_some(struct text *text, const struct names *names, const char *noun)
{
    if (!names->total)
        return;
    text_puts(text, "; ");
    put_count(text, names->total, noun);
    text_puts(text, " (");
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
    put_audience(value, &program->audience);
    if (program->peak_added)
        text_printf(value, "; at most %s added at once", SHORT_SIZE(program->peak_added));
    if (program->fix) {
        text_printf(value, "; %s for ", fix_mode_name(program->fix->mode));
        escape_visible(value,
                       *group_owner(program->fix) ? group_owner(program->fix) : "unknown code");
        text_puts(value, " (");
        frames_put_site(value, &program->fix->stack);
        text_putc(value, ')');
    } else if (program->need) {
        text_printf(value, "; %s", program->reason);
    }
    finish(facts, labels[program->need]);
}

static void put_audit(struct facts *facts, const struct report *report)
{
    for (size_t i = 0; report->with_fix && i < report->program_count; i++)
        put_program(facts, report->programs[i]);
    if (!report_can_retire_fix(report))
        return;
    put_count(&facts->value, report->with_fix, "process");
    text_puts(&facts->value, " ran with it, and none needed it. That rests on these logs alone");
    put_audience(&facts->value, &report->audience);
    text_puts(&facts->value, "; driver ");
    phrase_drivers(&facts->value, report);
    finish(facts, "The fix can be retired");
}

void facts_put(struct text *out, const struct report *report, fact_writer *write)
{
    const struct log_counts *counts = &report->counts;
    struct facts facts = {out, write, text_growing()};
    if (report->without_calls < report->process_count)
        put_memory(&facts, report);
    if (report->fullest)
        put_devices(&facts, report);
    put_remark(&facts, "Not counted", report->without_calls, "process",
               "that logged findings only");
    put_audit(&facts, report);
    phrase_drivers(&facts.value, report);
    finish(&facts, "Driver");
    put_names(&facts, "Loader", &report->loaders);
    put_names(&facts, "SYCL runtime", &report->sycl_runtimes);
    put_remark(&facts, "Skipped", report->too_early, "process", "from before --since");
    put_remark(&facts, "Skipped", counts->other_lines, "line", "of other output");
    put_remark(&facts, "Skipped", counts->unknown_records, "record", "of an unknown type");
    put_remark(&facts, "Skipped", counts->ignored_files, "file", "with no log in it");
    free(facts.value.data);
}

void fact_as_line(struct text *out, const char *label, const char *value)
{
    text_printf(out, "%s: %s\n", label, value);
}
