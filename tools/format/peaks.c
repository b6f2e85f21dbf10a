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
    if (device->rounding > device->peak / 100)
        text_printf(text, "; the driver's rounding adds about %s", SHORT_SIZE(device->rounding));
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

void peaks_put_never_freed(struct text *text, const struct report *report)
{
    for (size_t i = 0; i < report->group_count; i++) {
        const struct finding *leak = &report->groups[i]->finding;
        if (leak->rule != RULE_LEAK || !leak->held_ordinary)
            continue;
        struct site_choice choice;
        struct site sites[SITES_AT_PEAK] = {0};
        sites_choose(&choice, leak->paths, COUNT_OF(leak->paths), NULL);
        sites_largest(&choice, sites, COUNT_OF(sites));
        const struct site *shown = sites;
        for (size_t j = COUNT_OF(sites); j--;)
            shown = sites[j].is_growing ? &sites[j] : shown;
        text_printf(text, "note [leak]: %s was never freed", SHORT_SIZE(leak->held_ordinary));
        if (shown->held.bytes) {
            text_printf(text, "; %s%s by ",
                        shown->held.bytes == leak->held_ordinary ? "all"
                                                                 : SHORT_SIZE(shown->held.bytes),
                        shown->is_growing ? ", and growing," : "");
            site_put(text, shown);
        }
        text_putc(text, '\n');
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
