#include "cli/neighbours.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/survivors.h"
#include "common/contract/pci.h"
#include "common/finding/site_names.h"
#include "format/phrases.h"

#include <dirent.h>
#include <stdlib.h>

enum {
    NEIGHBOURS_SHOWN = 5
};

struct neighbour {
    pid_t pid;
    uint64_t bytes;
};

static int by_bytes(const void *first, const void *second)
{
    return compare_u64(((const struct neighbour *)second)->bytes,
                       ((const struct neighbour *)first)->bytes);
}

/* Returns how many it has put in `*found`, largest first. */
static size_t find_on(struct pci_address card, bool is_integrated, struct neighbour **found)
{
    size_t count = 0;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct kernel_count held;
        if (pid <= 0 || !kernel_count_read(pid, card, &held))
            continue;
        const uint64_t bytes = is_integrated ? held.in_host_ram : held.on_card;
        if (bytes)
            APPEND(*found, count) = (struct neighbour){pid, bytes};
    }
    if (all)
        closedir(all);
    if (count)
        qsort(*found, count, sizeof **found, by_bytes);
    return count;
}

static void put_card(struct text *text, const struct finding *finding, struct pci_address card)
{
    AUTO_FREE struct neighbour *found = NULL;
    /* Intel's integrated GPUs lie on the first bus, and no card does. */
    const size_t count = find_on(card, card.bus == 0, &found);
    text_puts(text, count ? "  Other processes now on "
                          : "  No other process that you may see is now on ");
    card_put(text, finding->card_number ? finding->card_number : "", finding->card_position,
             finding->card_name);
    text_puts(text, count ? ":\n" : ". Those of other users and of other containers are hidden.\n");
    for (size_t i = 0; i < min_u64(count, NEIGHBOURS_SHOWN); i++) {
        AUTO_FREE char *name = survivors_name_of(found[i].pid);
        put_visible(text, "    %s in pid %d: %s\n", SHORT_SIZE(found[i].bytes), found[i].pid, name);
    }
    if (count > NEIGHBOURS_SHOWN)
        text_printf(text, "    and %s\n", COUNTED(count - NEIGHBOURS_SHOWN, "smaller process"));
}

void neighbours_put(struct text *text, const struct report *report)
{
    struct map cards = {0};
    for (size_t i = 0; i < report->group_count; i++) {
        const struct finding *finding = &report->groups[i]->finding;
        struct pci_address card;
        const bool others_may_hold = finding->elsewhere > finding->device_memory / 100 ||
                                     (finding->kernel_count && !finding->card_used);
        if (others_may_hold && finding->card_pci && finding->card_name &&
            pci_address_parse(finding->card_pci, &card) &&
            map_add_key(&cards, string_key(finding->card_pci)))
            put_card(text, finding, card);
    }
    map_clear(&cards, NULL);
}
