#include "analysis/shown.h"

#include "analysis/cards.h"
#include "analysis/place.h"
#include "analysis/stacks.h"
#include "base/map.h"

static void mark_group(const struct report *report, struct group *group, enum shown shown,
                       const struct suppressions *suppressions)
{
    const bool is_summarised =
        shown == SHOWN_SUMMARY && group->severity >= report_least_summarised(report);
    const bool is_printed = shown == SHOWN_ALL || is_summarised;
    const bool has_brief_line =
        shown == SHOWN_SUMMARY &&
        (group->finding.held_ordinary || group->finding.rule == RULE_GROWTH) &&
        !report->command_outcome.status;
    group->at.is_shown = is_printed || suppressions_name_rule(suppressions, group->rule);
    if (is_printed || has_brief_line)
        stacks_show_paths(group->finding.paths, PATHS_LISTED);
}

void shown_mark(struct report *report, enum shown shown, const struct suppressions *suppressions)
{
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        mark_group(report, group, shown, suppressions);
    for (struct place *fix = map_first(&report->fix_map); fix; fix = map_next(fix))
        fix->is_shown = shown == SHOWN_ALL;
    if (shown == SHOWN_NOTHING)
        return;
    if (shown == SHOWN_ALL || report->command_outcome.status)
        cards_show_stacks(report);
    for (size_t i = 0; i < report->process_count; i++)
        for (size_t kind = 0; kind < CLUE_KIND_COUNT && report->processes[i].is_of_failure; kind++)
            stacks_show(report->processes[i].clues[kind].stack);
}
