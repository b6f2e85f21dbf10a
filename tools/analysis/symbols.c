#include "analysis/symbols.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/source_places.h"
#include "analysis/stacks.h"
#include "base/elf_file.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_INLINED = 4,
    LARGE_BINARY = 4 << 20 /* from here on, LLVM's addr2line makes up for its slow start */
};

/* What a stack's names are wanted for. */
enum purpose {
    FOR_NOTHING,
    FOR_HOLDERS,
    FOR_FINDINGS
};

/* One return address, however many stacks hold it. */
struct address {
    struct frame logged;
    enum purpose purpose;
    bool looked_up;
    size_t count; /* of places, innermost first, where functions were inlined */
    struct frame places[MOST_INLINED];
};

/* Addresses of one binary. */
struct batch {
    struct address *addresses[ADDR2LINE_MOST];
    size_t count;
    bool trusts_names, is_for_findings;
};

static void add_place(struct report *report, struct address *address,
                      const struct source_place *found, bool trusts_names)
{
    /* In a stripped binary addr2line names the nearest exported function, however far that is. */
    if (strcmp(found->function, "??") == 0 || (!found->line && !trusts_names))
        return;
    struct frame place = address->logged;
    place.function = report_intern(report, found->function);
    place.line = found->line;
    if (found->line)
        place.file = report_intern(report, found->file);
    address->count -= address->count == MOST_INLINED; /* the outermost always stays */
    address->places[address->count++] = place;
}

static void resolve_batch(struct report *report, const struct batch *batch)
{
    const char *binary = batch->addresses[0]->logged.module;
    uint64_t calls[ADDR2LINE_MOST];
    for (size_t i = 0; i < batch->count; i++)
        calls[i] = batch->addresses[i]->logged.offset - 1; /* just before the return address */

    struct source_places places = {0};
    struct stat status;
    if (!batch->is_for_findings && batch->trusts_names && stat(binary, &status) == 0 &&
        status.st_size >= LARGE_BINARY)
        places = addr2line_ask(ADDR2LINE_OF_LLVM, binary, calls, batch->count);
    if (!places.is_whole) {
        source_places_clear(&places);
        places = addr2line_ask(ADDR2LINE_OF_GNU, binary, calls, batch->count);
        report->lacks_addr2line |= places.lacks_program;
    }
    for (size_t i = 0; i < places.count; i++)
        add_place(report, batch->addresses[places.items[i].address], &places.items[i],
                  batch->trusts_names);
    source_places_clear(&places);
}

static void resolve_all(struct report *report, const struct map *addresses)
{
    for (struct address *first = map_first(addresses); first; first = map_next(first)) {
        const struct frame *frame = &first->logged;
        struct elf_file elf;
        /* A binary that has been rebuilt since the run would give confident, wrong lines. */
        if (first->looked_up || !first->purpose || !elf_file_read(frame->module, &elf) ||
            (*frame->build_id && strcmp(frame->build_id, elf.build_id.hex) != 0))
            continue;
        struct batch batch = {.trusts_names = elf.has_symbol_table};
        for (struct address *other = first; other && batch.count < ADDR2LINE_MOST;
             other = map_next(other)) {
            if (other->purpose && other->logged.module == frame->module &&
                other->logged.build_id == frame->build_id) {
                other->looked_up = true;
                batch.is_for_findings |= other->purpose == FOR_FINDINGS;
                batch.addresses[batch.count++] = other;
            }
        }
        if (batch.count)
            resolve_batch(report, &batch);
    }
}

static struct address *address_of(struct map *addresses, const struct frame *frame)
{
    const uint64_t key[] = {frame->offset, (uintptr_t)frame->module, (uintptr_t)frame->build_id};
    struct address *address =
        map_find_or_add(addresses, (struct key){key, sizeof key}, sizeof *address, NULL);
    address->logged = *frame;
    return address;
}

/* Python's frames come with their lines. libc holds no memory, and where its debug information is
 * installed, reading that takes longer than all the rest. */
static bool needs_lookup(const struct frame *frame, enum purpose purpose)
{
    return !frame_is_script(frame) && (purpose == FOR_FINDINGS || !frame_is_system(frame));
}

/* Each frame becomes its places, or stays as it is where none is known. */
static void expand(struct map *addresses, struct frames *stack, enum purpose purpose)
{
    struct frames named = {0};
    for (size_t i = 0; i < stack->count; i++) {
        struct address *address = address_of(addresses, &stack->items[i]);
        if (purpose > address->purpose && needs_lookup(&stack->items[i], purpose))
            address->purpose = purpose;
        for (size_t place = 0; place < max_u64(address->count, 1); place++) {
            APPEND(named.items, named.count) =
                address->count ? address->places[place] : stack->items[i];
        }
    }
    free(stack->items);
    *stack = named;
}

static void expand_all(struct report *report, struct map *addresses)
{
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group)) {
        if (group->at.is_shown) {
            expand(addresses, &group->at.stack, FOR_FINDINGS);
            expand(addresses, &group->query_stack, FOR_FINDINGS);
        }
    }
    for (struct kept_stack *kept = map_first(&report->stacks); kept; kept = map_next(kept))
        if (kept->is_shown)
            expand(addresses, &kept->frames, FOR_HOLDERS);
    for (struct place *place = map_first(&report->fix_map); place; place = map_next(place))
        if (place->is_shown)
            expand(addresses, &place->stack, FOR_FINDINGS);
}

static const char *why_unnamed(struct report *report, struct map *addresses,
                               const struct group *group)
{
    const struct frame *owner = frames_owner(&group->at.stack);
    if (!owner || !*owner->module)
        return NULL;
    if (address_of(addresses, owner)->looked_up)
        return report->lacks_addr2line ? "addr2line is not installed (it comes with binutils)"
                                       : NULL;
    AUTO_FREE char *why =
        must_format("%s is missing, or has been rebuilt since the run", owner->module);
    return report_intern(report, why);
}

void symbols_resolve(struct report *report)
{
    struct map addresses = {0};
    expand_all(report, &addresses); /* which only collects them, as none has a place yet */
    resolve_all(report, &addresses);
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        if (group->at.is_shown)
            group->why_unnamed = why_unnamed(report, &addresses, group);
    expand_all(report, &addresses);
    map_clear(&addresses, NULL);
}
