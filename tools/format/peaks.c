#include "format/peaks.h"

#include "analysis/cards.h"
#include "base/output.h"
#include "common/finding/site_names.h"
#include "format/phrases.h"

void peaks_put_name(struct text *text, const struct device_usage *device)
{
    if (device->is_host)
        text_puts(text, "pinned host memory");
    else
        card_put(text, device->number, device->position, device->name);
}

void peaks_put_amount(struct text *text, const struct card_usage *card)
{
    const struct device_usage *device = card->fullest;
    text_puts(text, SHORT_SIZE(card->peak));
    if (device->size)
        text_printf(text, " of %s", SHORT_SIZE(device->size));
    if (card->sharers > 1)
        text_printf(text, ", by %" PRIu64 " processes at once", card->sharers);
    if (device->lacks_ordinary)
        text_puts(text, ", in virtual memory only");
    if (device->borrowed)
        text_printf(text, "; and %s of other cards' memory made resident",
                    SHORT_SIZE(device->borrowed));
}

static void put_sites(struct text *text, const struct report *report, const struct card_usage *card,
                      size_t most)
{
    struct site sites[SITES_AT_PEAK] = {0};
    const size_t count = min_u64(most, COUNT_OF(sites));
    const uint64_t rest = cards_sites_at_peak(card->fullest, sites, count);
    if (!sites->held.bytes)
        return;
    if (report->process_count > 1) {
        text_printf(text, "  %s in ", SHORT_SIZE(card->fullest->peak));
        phrase_process(text, &report->processes[card->fullest_process]);
        text_putc(text, '\n');
    }
    const char *indent = report->process_count > 1 ? "    " : "  ";
    for (size_t i = 0; i < count && sites[i].held.bytes; i++) {
        text_puts(text, indent);
        sites_put_line(text, sites, count, i);
        text_putc(text, '\n');
    }
    if (rest)
        text_printf(text, "%s%s elsewhere\n", indent, SHORT_SIZE(rest));
    put_indented(text, indent, sites_note(sites, count));
}

/* Processes with different masks all call their card 0. */
static bool has_namesake(const struct report *report, const struct card_usage *card, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (report->cards[i] != card && report->cards[i]->fullest->number == card->fullest->number)
            return true;
    return false;
}

void peaks_put(struct text *text, const struct report *report, size_t sites)
{
    const size_t shown = min_u64(report->card_count, MOST_CARDS_IN_DETAIL);
    for (size_t i = 0; i < shown; i++) {
        const struct card_usage *card = report->cards[i];
        if (cards_is_trivial(card))
            continue;
        text_puts(text, "Peak of ");
        peaks_put_name(text, card->fullest);
        if (has_namesake(report, card, shown))
            put_visible(text, ", as seen by pid %" PRIu64 " on %s",
                        report->processes[card->fullest_process].pid, card->host);
        text_puts(text, ": ");
        peaks_put_amount(text, card);
        text_putc(text, '\n');
        put_sites(text, report, card, sites);
    }
    if (report->card_count > shown)
        text_printf(text, "and %zu more; --format json lists them all\n",
                    report->card_count - shown);
    if (sites)
        peaks_put_merged(text, report);
}

static void put_note(struct text *text, const struct finding *note)
{
    struct site_choice choice;
    struct site largest = {0};
    sites_choose(&choice, note->paths, COUNT_OF(note->paths), NULL);
    choice.lists_only_growing = note->rule == RULE_GROWTH;
    sites_largest(&choice, &largest, 1);
    text_printf(text, "note [%s]: ", rules[note->rule].name);
    if (note->rule == RULE_GROWTH)
        text_puts(text, "memory was still growing when the work ended");
    else
        text_printf(text, "%s was never freed", SHORT_SIZE(note->held_ordinary));
    if (largest.held.bytes) {
        text_printf(text, "; %s by ",
                    largest.held.bytes == note->held_ordinary ? "all"
                                                              : SHORT_SIZE(largest.held.bytes));
        site_put(text, &largest);
    }
    text_putc(text, '\n');
    put_indented(text, "  ", sites_note(&largest, 1));
}

void peaks_put_notes(struct text *text, const struct report *report)
{
    for (size_t i = 0; i < report->group_count; i++) {
        const struct finding *note = &report->groups[i]->finding;
        if (note->rule == RULE_GROWTH || (note->rule == RULE_LEAK && note->held_ordinary))
            put_note(text, note);
    }
}

void peaks_put_merged(struct text *text, const struct report *report)
{
    if (report->shortened_stacks)
        text_printf(text,
                    "Merged: %s came by more call paths than the library keeps. Only their inner "
                    "frames were kept, or none.\n",
                    COUNTED(report->shortened_stacks, "call"));
}
