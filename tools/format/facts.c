#include "format/facts.h"

#include "common/base/escape.h"
#include "format/phrases.h"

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

/* One line for the fixes of one owner, which start at `first`. Returns where the next start. */
static size_t put_owner_of_fixes(struct facts *facts, const struct report *report, size_t first)
{
    const char *owner = group_owner(report->fixes[first]);
    const struct group *shown = report->fixes[first];
    struct names commands = {0};
    uint64_t calls = 0;
    uint64_t bytes = 0;
    size_t next = first;
    for (; next < report->fix_count && strcmp(group_owner(report->fixes[next]), owner) == 0;
         next++) {
        const struct group *fix = report->fixes[next];
        calls = add_saturating(calls, fix->count);
        bytes = add_saturating(bytes, fix->added_bytes);
        shown = group_proves_need(fix) && !group_proves_need(shown) ? fix : shown;
        names_merge(&commands, &fix->commands);
    }
    struct text *value = &facts->value;
    escape_visible(value, *owner ? owner : "unknown code");
    text_printf(value, ": %s, ", fix_mode_name(shown->mode));
    put_count(value, calls, "call");
    text_printf(value, ", %s added (",
                bytes || group_proves_need(shown) ? SHORT_SIZE(bytes) : "an unknown amount");
    frames_put_site(value, &shown->stack);
    text_puts(value, "); in ");
    phrase_names(value, &commands, ", ");
    finish(facts, group_proves_need(shown) ? "Still needs the fix" : "May need the fix");
    return next;
}

static void put_audit(struct facts *facts, const struct report *report)
{
    for (size_t i = 0; i < report->fix_count;)
        i = put_owner_of_fixes(facts, report, i);
    put_remark(facts, "May need the fix", report->without_audit, "process",
               "of release 1.0, whose log does not say for whom");
    if (report_can_retire_fix(report))
        put_remark(facts, "The fix can be retired", report->with_fix, "process",
                   "ran with it, and none needed it");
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
    put_remark(&facts, "Skipped", counts->other_lines, "line", "of other output");
    put_remark(&facts, "Skipped", counts->unknown_records, "record", "of an unknown type");
    put_remark(&facts, "Skipped", counts->ignored_files, "file", "with no log in it");
    free(facts.value.data);
}

void fact_as_line(struct text *out, const char *label, const char *value)
{
    text_printf(out, "%s: %s\n", label, value);
}
