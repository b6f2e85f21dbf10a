#include "sim/cards.h"

#include "common/base/numbers.h"
#include "sim/entry.h"
#include "sim/profile.h"

#include <stdlib.h>

enum hierarchy {
    COMPOSITE, /* cards are listed, and tiles are their sub-devices */
    FLAT,      /* tiles are listed, as if they were cards */
    COMBINED   /* tiles are listed, and each leads to its card */
};

static struct simulated_card {
    struct device whole, tiles[MOST_TILES];
    unsigned shown_tiles; /* a bit for each that the mask leaves */
    uint64_t taken[MOST_TILES];
} cards[MOST_CARDS];

static struct device *listed[MOST_CARDS * MOST_TILES], *wholes[MOST_CARDS];
static uint32_t listed_count, whole_count;

static enum hierarchy read_hierarchy(void)
{
    const char *word = getenv("ZE_FLAT_DEVICE_HIERARCHY");
    if (word && strcmp(word, "FLAT") == 0)
        return FLAT;
    return word && strcmp(word, "COMBINED") == 0 ? COMBINED : COMPOSITE;
}

/* An entry is "CARD" or "CARD.TILE", or where tiles are listed, a tile's place among them all. As
 * in Intel's driver, one that names nothing is passed over, and their order does not count. */
static void show_entry(const char *entry, enum hierarchy hierarchy)
{
    const uint32_t tiles = profile->card->tiles;
    char *rest;
    const unsigned long index = strtoul(entry, &rest, 10);
    if (rest == entry)
        return;
    const bool names_tile = *rest == '.';
    const unsigned long card = hierarchy == COMPOSITE ? index : index / tiles;
    const unsigned long tile = names_tile ? strtoul(rest + 1, NULL, 10) : index % tiles;
    if (card >= profile_cards || tile >= tiles || (names_tile && hierarchy != COMPOSITE))
        return;
    cards[card].shown_tiles |=
        hierarchy == COMPOSITE && !names_tile ? (1U << tiles) - 1 : 1U << tile;
}

static void apply_mask(enum hierarchy hierarchy)
{
    const char *mask = getenv("ZE_AFFINITY_MASK");
    if (!mask || !*mask || strcmp(mask, "default") == 0) {
        for (uint32_t i = 0; i < profile_cards; i++)
            cards[i].shown_tiles = (1U << profile->card->tiles) - 1;
        return;
    }
    for (const char *entry = mask; entry; entry = strchr(entry, ','))
        show_entry(entry += *entry == ',', hierarchy);
}

/* A card of which one tile is shown is that tile, and has no sub-devices. */
static void lay_out(uint32_t index, enum hierarchy hierarchy)
{
    struct simulated_card *card = &cards[index];
    const uint32_t shown = (uint32_t)__builtin_popcount(card->shown_tiles);
    card->whole = (struct device){index, (uint32_t)__builtin_ctz(card->shown_tiles), shown,
                                  .children = card->tiles, .child_count = shown > 1 ? shown : 0};
    wholes[whole_count++] = &card->whole;
    for (uint32_t i = 0; i < card->whole.child_count; i++) {
        card->tiles[i] =
            (struct device){index, i, 1, .parent = hierarchy == FLAT ? NULL : &card->whole};
        if (hierarchy != COMPOSITE)
            listed[listed_count++] = &card->tiles[i];
    }
    if (hierarchy == COMPOSITE || shown == 1)
        listed[listed_count++] = &card->whole;
}

bool cards_start(void)
{
    const enum hierarchy hierarchy = read_hierarchy();
    apply_mask(hierarchy);
    for (uint32_t i = 0; i < profile_cards; i++)
        if (cards[i].shown_tiles)
            lay_out(i, hierarchy);
    return listed_count != 0;
}

void cards_list(uint32_t *count, ze_device_handle_t *handles)
{
    for (uint32_t i = sim_list(count, handles, listed_count); i--;)
        handles[i] = (ze_device_handle_t)listed[i];
}

void cards_list_whole(uint32_t *count, ze_device_handle_t *handles)
{
    for (uint32_t i = sim_list(count, handles, whole_count); i--;)
        handles[i] = (ze_device_handle_t)wholes[i];
}

ze_device_handle_t cards_whole(uint32_t card)
{
    const bool is_shown = card < MOST_CARDS && cards[card].shown_tiles;
    return is_shown ? (ze_device_handle_t)&cards[card].whole : NULL;
}

bool cards_are_same(ze_device_handle_t one, ze_device_handle_t other)
{
    return device_of(one)->card == device_of(other)->card;
}

static const struct device *or_first(ze_device_handle_t device)
{
    return device ? device_of(device) : listed[0];
}

static uint64_t tile_memory(void)
{
    return profile_card_memory / profile->card->tiles;
}

uint64_t cards_memory(ze_device_handle_t device)
{
    return tile_memory() * or_first(device)->tile_count;
}

uint64_t cards_offered_memory(ze_device_handle_t device)
{
    return cards_memory(device) * 95 / 100 / CPU_PAGE_SIZE * CPU_PAGE_SIZE;
}

uint64_t cards_largest_allocation(ze_device_handle_t device)
{
    return min_u64(profile->card->largest_allocation, cards_offered_memory(device));
}

/* What each of the device's tiles has given out. */
static uint64_t *taken_of(const struct device *device)
{
    return &cards[device->card].taken[device->first_tile];
}

static uint64_t share_of(const struct device *device, uint64_t size)
{
    return size / device->tile_count + (size % device->tile_count != 0);
}

bool cards_take(ze_device_handle_t handle, uint64_t size)
{
    const struct device *device = or_first(handle);
    for (uint32_t i = 0; i < device->tile_count; i++)
        if (share_of(device, size) > tile_memory() - taken_of(device)[i])
            return false;
    for (uint32_t i = 0; i < device->tile_count; i++)
        taken_of(device)[i] += share_of(device, size);
    return true;
}

void cards_give_back(ze_device_handle_t handle, uint64_t size)
{
    const struct device *device = or_first(handle);
    for (uint32_t i = 0; i < device->tile_count; i++)
        taken_of(device)[i] -= share_of(device, size);
}

uint64_t cards_free_memory(ze_device_handle_t handle)
{
    const struct device *device = or_first(handle);
    uint64_t left = cards_memory(handle);
    for (uint32_t i = 0; i < device->tile_count; i++)
        left -= taken_of(device)[i];
    return left;
}
