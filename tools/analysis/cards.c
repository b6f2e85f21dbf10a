#include "analysis/cards.h"

#include "analysis/devices.h"
#include "analysis/findings.h"
#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>

/* Each process may number the cards in its own way, so a position serves only without an identity.
 */
static struct card_usage *card_of(struct report *report, const char *host,
                                  const struct device_usage *device)
{
    const uint64_t key[] = {(uintptr_t)host, device->is_host, device->identity,
                            (uintptr_t)device->name,
                            device->identity ? 0 : (uintptr_t)device->position};
    return map_find_or_add(&report->card_map, (struct key){key, sizeof key},
                           sizeof(struct card_usage), NULL);
}

static bool is_better_to_draw(const struct device_usage *device, const struct device_usage *other)
{
    if (!device->failure.group != !other->failure.group)
        return device->failure.group;
    if (device->is_failing != other->is_failing)
        return device->is_failing;
    return device->peak > other->peak;
}

/* A new peak gets a record only once it is this much higher, or at a normal exit. */
static uint64_t unrecorded_rise(const struct device_usage *device)
{
    return min_u64(max_u64(device->peak / STEPS_OF_A_PEAK, LEAST_STEP),
                   device->size ? device->size / STEPS_OF_A_CARD : UINT64_MAX);
}

static void add_device(struct process *process, struct device_usage *device)
{
    const char *host = process_summary(process)->host;
    struct card_usage *card = card_of(process->report, host, device);
    struct device_usage *const candidates[] = {device, card->fullest, card->drawn};
    card->host = host;
    card->process_count++;
    const uint64_t rise = process_summary(process)->has_end ? 0 : unrecorded_rise(device);
    card->possible_peak = max_u64(card->possible_peak, add_saturating(device->peak, rise));
    if (!card->fullest || device->peak > card->fullest->peak) {
        card->fullest = device;
        card->fullest_process = process->index;
    }
    if (!card->drawn || is_better_to_draw(device, card->drawn)) {
        card->drawn = device;
        card->drawn_process = process->index;
    }
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && candidates[i] != card->fullest && candidates[i] != card->drawn)
            devices_drop_details(candidates[i]);

    /* A forked child counts its parent's memory as its own. */
    const bool can_be_added = (device->identity || device->is_host) && !device->is_forked;
    for (size_t i = 0; can_be_added && i < device->tenure_count; i++)
        APPEND(card->tenures, card->tenure_count) = device->tenures[i];
    free(device->tenures);
    device->tenures = NULL;
    if (device->failure.group && device->failure.is_groups_first)
        APPEND(card->failed, card->failed_count) = (struct failed_device){device, process->index};
}

void cards_add_process(struct process *process)
{
    const struct process_summary *summary = process_summary(process);
    for (size_t i = 0; i < summary->device_count; i++)
        add_device(process, &summary->devices[i]);
}

struct change {
    uint64_t time_ns, bytes;
    bool is_start;
};

static int by_time(const void *first, const void *second)
{
    const struct change *a = first;
    const struct change *b = second;
    return a->time_ns != b->time_ns ? compare_u64(a->time_ns, b->time_ns)
                                    : compare_u64(a->is_start, b->is_start);
}

/* When the processes held most between them. */
static uint64_t fullest_moment(const struct card_usage *card)
{
    AUTO_FREE struct change *changes =
        must_allocate((2 * card->tenure_count + 1) * sizeof *changes);
    for (size_t i = 0; i < card->tenure_count; i++) {
        const struct tenure *tenure = &card->tenures[i];
        changes[2 * i] = (struct change){tenure->from_ns, tenure->bytes, true};
        changes[2 * i + 1] = (struct change){tenure->to_ns, tenure->bytes, false};
    }
    qsort(changes, 2 * card->tenure_count, sizeof *changes, by_time);
    struct change most = {0};
    uint64_t held = 0;
    for (const struct change *change = changes; change < changes + 2 * card->tenure_count;
         change++) {
        held = change->is_start ? held + change->bytes : held - change->bytes;
        if (held > most.bytes)
            most = (struct change){change->time_ns, held, true};
    }
    return most.time_ns;
}

static bool covers(const struct tenure *tenure, uint64_t time_ns)
{
    return tenure->from_ns <= time_ns && time_ns < tenure->to_ns;
}

/* The bytes, and the number of processes, apart from one. */
static struct amount held_at(const struct card_usage *card, uint64_t time_ns, size_t except)
{
    struct amount held = {0};
    for (size_t i = 0; i < card->tenure_count; i++) {
        if (covers(&card->tenures[i], time_ns) && card->tenures[i].process != except) {
            held.bytes = add_saturating(held.bytes, card->tenures[i].bytes);
            held.count++;
        }
    }
    return held;
}

/* A process cannot see its siblings, but their logs are here. */
static void blame_siblings(const struct card_usage *card, const struct failed_device *failed)
{
    const struct failure *failure = &failed->device->failure;
    struct finding *finding = &failure->group->finding;
    if (finding->cause != CAUSE_device_unexplained && finding->cause != CAUSE_rest_is_uncounted &&
        finding->cause != CAUSE_rest_is_outside)
        return;
    const uint64_t others = held_at(card, failure->time_ns, failed->process).bytes;
    const uint64_t wanted = add_saturating(add_saturating(failure->held, failure->size), others);
    if (!others || !failed->device->size || wanted <= failed->device->size)
        return;
    finding->cause = CAUSE_device_full_by_others;
    finding->held_by_others = others;
    finding->missing = max_u64(finding->missing, wanted - failed->device->size);
}

static struct finding finding_about(const struct card_usage *card, enum rule_id rule,
                                    enum cause cause)
{
    const struct device_usage *device = card->fullest;
    struct finding finding = {.rule = rule,
                              .cause = cause,
                              .call = CALL_COUNT,
                              .card_name = device->name,
                              .card_position = device->position,
                              .card_number = device->number,
                              .device_memory = device->size,
                              .sharers = card->sharers};
    for (size_t i = 0; i < COUNT_OF(finding.holders); i++)
        finding.holders[i] =
            (struct holder){device->holders[i].module, .bytes = device->holders[i].at_peak};
    return finding;
}

static void count_process(struct place *place, const struct process_summary *process)
{
    place->processes++;
    names_add(&place->commands, process->command);
    if (process->has_rank)
        APPEND(place->ranks, place->rank_count) = process->rank;
}

/* It is counted for the processes that made up the card's peak, at `time_ns`. */
static void add_finding(struct report *report, const struct card_usage *card,
                        const struct finding *finding, uint64_t time_ns)
{
    struct place *place = findings_add_of_processes(report, finding);
    if (card->sharers == 1)
        count_process(place, &report->processes[card->fullest_process]);
    for (size_t i = 0; card->sharers > 1 && i < card->tenure_count; i++)
        if (covers(&card->tenures[i], time_ns))
            count_process(place, &report->processes[card->tenures[i].process]);
}

static void add_overfull(struct report *report, const struct card_usage *card, uint64_t time_ns)
{
    struct finding finding =
        finding_about(card, RULE_OUT_OF_MEMORY, CAUSE_device_overfilled_together);
    finding.held_by_others = card->peak;
    finding.missing = card->peak - card->fullest->size;
    add_finding(report, card, &finding, time_ns);
}

static void add_over_budget(struct report *report, const struct card_usage *card, uint64_t time_ns)
{
    struct finding finding = finding_about(card, RULE_OVER_BUDGET, CAUSE_above_budget);
    finding.held_physical = card->peak;
    finding.max_memory = report->max_memory;
    finding.missing = card->peak - report->max_memory;
    for (size_t i = 0; card->fullest->at_peak && card->fullest->at_peak[i].frames; i++)
        finding.paths[i] = card->fullest->at_peak[i];
    add_finding(report, card, &finding, time_ns);
}

/* The peak is within the budget as far as the logs show, but it is a lower bound. */
static void doubt_budget(struct report *report, const struct card_usage *card,
                         struct amount together)
{
    const uint64_t steps = together.count * (card->fullest->size / STEPS_OF_A_CARD);
    const uint64_t most = max_u64(card->possible_peak,
                                  together.count > 1 ? add_saturating(together.bytes, steps) : 0);
    if (most <= report->max_memory)
        return;
    AUTO_FREE char *gap =
        must_format("the peak of card %s lies between %s and %s, so it may be above --max-memory. "
                    "It is exact only for one process that ends by exit",
                    card->fullest->number, SHORT_SIZE(card->peak), SHORT_SIZE(most));
    names_add(&report->gaps, gap);
}

static void conclude_card(struct report *report, struct card_usage *card)
{
    const uint64_t time_ns = fullest_moment(card);
    const struct amount together = held_at(card, time_ns, SIZE_MAX);
    const struct device_usage *fullest = card->fullest;
    const bool is_shared = together.count > 1 && together.bytes > fullest->peak;
    card->peak = is_shared ? together.bytes : fullest->peak;
    card->sharers = is_shared ? together.count : 1;
    if (is_shared && fullest->size && card->peak > fullest->size)
        add_overfull(report, card, time_ns);
    const bool has_budget = report->max_memory && !fullest->is_host;
    if (has_budget && card->peak > report->max_memory)
        add_over_budget(report, card, time_ns);
    else if (has_budget)
        doubt_budget(report, card, together);
    for (size_t i = 0; i < card->failed_count; i++)
        blame_siblings(card, &card->failed[i]);
}

static int by_place(const void *first, const void *second)
{
    const struct card_usage *a = *(const struct card_usage *const *)first;
    const struct card_usage *b = *(const struct card_usage *const *)second;
    if (a->fullest->is_host != b->fullest->is_host)
        return a->fullest->is_host ? 1 : -1;
    if (a->host != b->host)
        return strcmp(a->host, b->host);
    const int order = strverscmp(a->fullest->position, b->fullest->position);
    return order ? order : compare_u64(a->fullest_process, b->fullest_process);
}

static int by_interest(const void *first, const void *second)
{
    const struct card_usage *a = *(const struct card_usage *const *)first;
    const struct card_usage *b = *(const struct card_usage *const *)second;
    if (!a->drawn->failure.group != !b->drawn->failure.group)
        return a->drawn->failure.group ? -1 : 1;
    return a->peak != b->peak ? compare_u64(b->peak, a->peak) : by_place(first, second);
}

void cards_conclude(struct report *report)
{
    for (struct card_usage *card = map_first(&report->card_map); card; card = map_next(card)) {
        conclude_card(report, card);
        APPEND(report->cards, report->card_count) = card;
    }
    if (!report->cards)
        return;
    const size_t in_detail = min_u64(report->card_count, MOST_CARDS_IN_DETAIL);
    qsort(report->cards, report->card_count, sizeof(struct card_usage *), by_interest);
    qsort(report->cards, in_detail, sizeof(struct card_usage *), by_place);
}

void cards_show_stacks(const struct report *report)
{
    for (const struct card_usage *card = map_first(&report->card_map); card;
         card = map_next(card)) {
        stacks_show_paths(card->fullest->at_peak, PATHS_LISTED);
        stacks_show_paths(card->drawn->at_peak, PATHS_LISTED);
        for (size_t i = 0; i < card->drawn->sample_count; i++)
            stacks_show_paths(card->drawn->samples[i].paths, PATHS_LISTED);
    }
}

uint64_t cards_sites_at_peak(const struct device_usage *device, struct site *sites, size_t count)
{
    struct site_choice choice;
    uint64_t rest = device->peak;
    sites_choose(&choice, device->at_peak, device->at_peak ? PATHS_LISTED : 0, NULL);
    sites_largest(&choice, sites, count);
    for (size_t i = 0; i < count; i++)
        rest = subtract_to_zero(rest, sites[i].held.bytes);
    return rest;
}
