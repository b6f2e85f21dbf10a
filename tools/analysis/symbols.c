#include "analysis/symbols.h"

#include "analysis/cards.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
#include "base/elf_file.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/subprocess.h"
#include "log/lines.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BATCH = 2000,
    MOST_INLINED = 4,
    FIXED_ARGUMENTS = 3,
    NOT_FOUND = 127
};

/* One return address, however many stacks hold it. */
struct address {
    struct frame logged;
    bool looked_up;
    size_t count; /* of places, innermost first, where functions were inlined */
    struct frame places[MOST_INLINED];
};

struct batch {
    struct address *addresses[BATCH];
    size_t count;
    bool trusts_names;
};

/* No shell is involved: a module's path comes from a log, and may hold anything. */
static _Noreturn void become_addr2line(const struct batch *batch)
{
    char *arguments[FIXED_ARGUMENTS + BATCH + 1] = {
        must_copy("addr2line"), must_copy("-aCfi"),
        must_format("--exe=%s", batch->addresses[0]->logged.module)};
    /* A frame is a return address; the call is just before it. */
    for (size_t i = 0; i < batch->count; i++)
        arguments[FIXED_ARGUMENTS + i] =
            must_format("0x%" PRIx64, batch->addresses[i]->logged.offset - 1);
    unsetenv("LD_PRELOAD");
    unsetenv("DEBUGINFOD_URLS"); /* or it may wait on the network */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvp(arguments[0], arguments);
    _exit(NOT_FOUND);
}

/* "/src/build/../t.c" becomes "/src/t.c", by its text alone: the folders may be gone by now. */
static void tidy_path(char *path)
{
    char *kept = path + (*path == '/');
    char *end = kept;
    for (const char *part = end; *part;) {
        const size_t length = strcspn(part, "/") + (strchr(part, '/') != NULL);
        if (starts_with(part, "../") && end > kept) {
            for (end--; end > kept && end[-1] != '/';)
                end--;
        } else if (*part != '/' && !starts_with(part, "./")) {
            const bool leads_up = starts_with(part, "../");
            end = (char *)memmove(end, part, length) + length;
            kept = leads_up ? end : kept;
        }
        part += length;
    }
    *end = '\0';
}

static void add_place(struct report *report, struct address *address, const char *function,
                      char *location, bool trusts_names)
{
    char *colon = strrchr(location, ':');
    struct frame place = address->logged;
    place.line = colon ? strtoull(colon + 1, NULL, 10) : 0;
    if (colon && place.line) {
        *colon = '\0';
        tidy_path(location);
        place.file = report_intern(report, location);
    }
    /* In a stripped binary addr2line names the nearest exported function, however far that is. */
    if (strcmp(function, "??") == 0 || (!place.line && !trusts_names))
        return;
    place.function = report_intern(report, function);
    address->count -= address->count == MOST_INLINED; /* the outermost always stays */
    address->places[address->count++] = place;
}

/* Each address is echoed, then followed by a function and a location for each inlined level. */
static void resolve_batch(struct report *report, const struct batch *batch)
{
    FILE *output;
    const pid_t child = fork_with_output(&output);
    if (child == 0)
        become_addr2line(batch);
    if (child < 0)
        return;
    struct lines lines = {.stream = output};
    size_t seen = 0;
    for (char *line; (line = lines_next(&lines));) {
        AUTO_FREE char *function = must_copy(line);
        if (starts_with(function, "0x"))
            seen++;
        else if ((line = lines_next(&lines)) && seen && seen <= batch->count)
            add_place(report, batch->addresses[seen - 1], function, line, batch->trusts_names);
    }
    lines_close(&lines);
    (void)fclose(output);
    int status = 0;
    waitpid(child, &status, 0);
    report->lacks_addr2line |= status == W_EXITCODE(NOT_FOUND, 0);
}

static void resolve_all(struct report *report, const struct map *addresses)
{
    for (struct address *first = map_first(addresses); first; first = map_next(first)) {
        const struct frame *frame = &first->logged;
        struct elf_file elf;
        /* A binary that has been rebuilt since the run would give confident, wrong lines. */
        if (first->looked_up || !elf_file_read(frame->module, &elf) ||
            (*frame->build_id && strcmp(frame->build_id, elf.build_id.hex) != 0))
            continue;
        struct batch batch = {.trusts_names = elf.has_symbol_table};
        for (struct address *other = first; other && batch.count < BATCH; other = map_next(other)) {
            if (other->logged.module == frame->module &&
                other->logged.build_id == frame->build_id) {
                other->looked_up = true;
                batch.addresses[batch.count++] = other;
            }
        }
        if (batch.count)
            resolve_batch(report, &batch);
    }
}

static const struct address *address_of(struct map *addresses, const struct frame *frame)
{
    const uint64_t key[] = {frame->offset, (uintptr_t)frame->module, (uintptr_t)frame->build_id};
    struct address *address =
        map_find_or_add(addresses, (struct key){key, sizeof key}, sizeof *address, NULL);
    address->logged = *frame;
    return address;
}

/* Each frame becomes its places, or stays as it is where none is known. */
static void expand(struct map *addresses, struct frames *stack)
{
    struct frames named = {0};
    for (size_t i = 0; i < stack->count; i++) {
        const struct address *address = address_of(addresses, &stack->items[i]);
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
        expand(addresses, &group->at.stack);
        expand(addresses, &group->query_stack);
    }
    for (struct kept_stack *kept = map_first(&report->stacks); kept; kept = map_next(kept))
        if (kept->is_shown)
            expand(addresses, &kept->frames);
    for (struct place *place = map_first(&report->fix_map); place; place = map_next(place))
        expand(addresses, &place->stack);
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

static void mark_shown(const struct report *report)
{
    cards_show_stacks(report);
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        stacks_show_paths(group->finding.paths, PATHS_LISTED);
    for (size_t i = 0; i < report->process_count; i++)
        for (size_t kind = 0; kind < CLUE_KIND_COUNT && report->processes[i].is_of_failure; kind++)
            stacks_show(report->processes[i].clues[kind].stack);
}

void symbols_resolve(struct report *report)
{
    mark_shown(report);
    struct map addresses = {0};
    expand_all(report, &addresses); /* which only collects them, as none has a place yet */
    resolve_all(report, &addresses);
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        group->why_unnamed = why_unnamed(report, &addresses, group);
    expand_all(report, &addresses);
    map_clear(&addresses, NULL);
}
