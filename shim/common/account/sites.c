/* Tells allocators from their callers. */
#include "common/account/sites.h"

static const struct frames *frames_of(const struct site_choice *choice, size_t index)
{
    return index < choice->count ? choice->paths[index].frames : &choice->request;
}

static struct amount held_by(const struct site_choice *choice, size_t index)
{
    return index < choice->count ? choice->paths[index].held : (struct amount){0};
}

/* The frame that lies `distance` beyond a path's site; NULL if the path ends sooner. */
static const struct frame *beyond(const struct site_choice *choice, size_t index, size_t distance)
{
    const size_t at = choice->at[index] + distance;
    return at < choice->end[index] ? &frames_of(choice, index)->items[at] : NULL;
}

/* By line where there is one, else by function, else by address. */
static bool is_same_place(const struct frame *a, const struct frame *b)
{
    if (!a || !b || a->line != b->line || (!*a->function && a->offset != b->offset))
        return false;
    return strcmp(a->function, b->function) == 0 && strcmp(a->file, b->file) == 0 &&
           strcmp(path_base(a->module), path_base(b->module)) == 0;
}

static bool is_under_python(const struct site_choice *choice, size_t index)
{
    const struct frames *frames = frames_of(choice, index);
    return frames_of_script(frames).count || (choice->end[index] < frames->count &&
                                              frame_is_python(&frames->items[choice->end[index]]));
}

static bool have_one_site(const struct site_choice *choice, size_t a, size_t b)
{
    return is_same_place(beyond(choice, a, 0), beyond(choice, b, 0));
}

/* Of a C++ name, only what comes before the template arguments and parameters counts. */
static bool is_named_like_allocator(const struct frame *frame)
{
    const char *word = strcasestr(frame->function, "alloc");
    return word && (size_t)(word - frame->function) < strcspn(frame->function, "<(");
}

static bool is_library_allocator(const struct frame *frame)
{
    return is_named_like_allocator(frame) && strstr(path_base(frame->module), ".so");
}

static bool is_from_header(const struct frame *frame)
{
    return frame_is_in_header(frame) || starts_with(frame->function, "sycl::") ||
           starts_with(frame->function, "std::");
}

/* Moves a site past the frames that are never one. A stripped library's nameless frames go with
 * the allocator that called them. */
static void pass_plumbing(struct site_choice *choice, size_t index)
{
    size_t distance = 0;
    for (const struct frame *frame; (frame = beyond(choice, index, distance));) {
        const bool is_plumbing = is_from_header(frame) || is_library_allocator(frame);
        const bool has_caller = beyond(choice, index, ++distance) != NULL;
        if (is_plumbing && has_caller) {
            choice->at[index] += (uint8_t)distance;
            distance = 0;
        } else if (*frame->function) {
            return;
        }
    }
}

static void begin_path(struct site_choice *choice, size_t index)
{
    const struct frames *frames = frames_of(choice, index);
    const size_t most = min_u64(frames->count, UINT8_MAX);
    const bool is_runtimes_own = most && frame_is_runtime(frames->items);
    size_t end = most != 0;
    while (end < most && !is_runtimes_own && !frame_is_system(&frames->items[end]) &&
           !frame_is_python(&frames->items[end]))
        end++;
    choice->end[index] = (uint8_t)end;
    pass_plumbing(choice, index);
}

/* Where the paths of one site part, and the two that hold most on different sides of that. */
struct parting {
    size_t distance; /* from the site; 0 if they never part */
    size_t first, second;
};

/* Of the paths of `leader`'s site that reach `distance` and are not at `except` there, the one
 * that holds most. SIZE_MAX if there is none. */
static size_t largest_at(const struct site_choice *choice, size_t leader, size_t distance,
                         const struct frame *except)
{
    size_t largest = SIZE_MAX;
    for (size_t i = leader; i <= choice->count; i++) {
        const struct frame *frame = beyond(choice, i, distance);
        if (!frame || !have_one_site(choice, leader, i) || is_same_place(frame, except))
            continue;
        if (largest == SIZE_MAX || held_by(choice, i).bytes > held_by(choice, largest).bytes)
            largest = i;
    }
    return largest;
}

static struct parting find_parting(const struct site_choice *choice, size_t leader)
{
    for (size_t distance = 1;; distance++) {
        const size_t first = largest_at(choice, leader, distance, NULL);
        if (first == SIZE_MAX)
            return (struct parting){0};
        const size_t second = largest_at(choice, leader, distance, beyond(choice, first, distance));
        if (second != SIZE_MAX)
            return (struct parting){distance, first, second};
    }
}

static bool is_common_to_all(const struct site_choice *choice, size_t leader)
{
    for (size_t i = 0; i < choice->count; i++)
        if (held_by(choice, i).bytes && beyond(choice, i, 1) && !have_one_site(choice, leader, i))
            return false;
    return true;
}

static bool sizes_differ(struct amount a, struct amount b)
{
    if (!a.count || !b.count)
        return false;
    const uint64_t smaller = min_u64(a.bytes / a.count, b.bytes / b.count);
    return max_u64(a.bytes / a.count, b.bytes / b.count) - smaller > smaller / 2;
}

/* A function with several callers is an allocator if its name says so. The innermost is one also if
 * all memory goes through it, or if its callers tell it the size. */
static bool is_allocator(const struct site_choice *choice, size_t leader, struct parting parting,
                         bool is_innermost)
{
    if (is_named_like_allocator(beyond(choice, parting.first, parting.distance - 1)))
        return true;
    return is_innermost &&
           (is_common_to_all(choice, leader) ||
            sizes_differ(held_by(choice, parting.first), held_by(choice, parting.second)));
}

static bool leads_its_site(const struct site_choice *choice, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (have_one_site(choice, i, index))
            return false;
    return beyond(choice, index, 0) != NULL;
}

/* Moves every site that is an allocator on to its callers. Returns whether there was one. */
static bool pass_allocators(struct site_choice *choice, bool is_innermost)
{
    uint8_t distances[MOST_PATHS_AT_ONCE + 1] = {0};
    for (size_t leader = 0; leader <= choice->count; leader++) {
        const struct parting parting =
            leads_its_site(choice, leader) ? find_parting(choice, leader) : (struct parting){0};
        if (!parting.distance || !is_allocator(choice, leader, parting, is_innermost))
            continue;
        for (size_t i = leader; i <= choice->count; i++)
            if (have_one_site(choice, leader, i))
                distances[i] = (uint8_t)parting.distance;
    }
    bool has_moved = false;
    for (size_t i = 0; i <= choice->count; i++) {
        if (distances[i] && beyond(choice, i, distances[i])) {
            choice->at[i] += distances[i];
            pass_plumbing(choice, i);
            has_moved = true;
        } else if (distances[i]) {
            choice->is_allocator[i] = true;
        }
    }
    return has_moved;
}

void sites_choose(struct site_choice *choice, const struct held_path *paths, size_t most,
                  const struct frames *request)
{
    *choice = (struct site_choice){.paths = paths};
    while (choice->count < min_u64(most, MOST_PATHS_AT_ONCE) && paths[choice->count].frames)
        choice->count++;
    if (request)
        choice->request = frames_call_path(request);
    for (size_t i = 0; i <= choice->count; i++)
        begin_path(choice, i);
    for (bool is_innermost = true; pass_allocators(choice, is_innermost);)
        is_innermost = false;
}

struct site sites_of_path(const struct site_choice *choice, size_t index)
{
    const struct frames *frames = frames_of(choice, index);
    const size_t at = choice->at[index];
    if (at == choice->end[index])
        return (struct site){0};
    return (struct site){{frames->count - at, frames->items + at},
                         .source =
                             index < choice->count ? choice->paths[index].source : SOURCE_DRIVER,
                         .is_allocator = choice->is_allocator[index],
                         .is_under_python = is_under_python(choice, index),
                         .script = frames_user_line(frames)};
}

/* A site is growing if most of it is, or if a branch that has been divided among its paths is. */
static struct site sum_up(const struct site_choice *choice, size_t leader)
{
    struct site site = sites_of_path(choice, leader);
    uint64_t growing = 0;
    for (size_t i = leader; i < choice->count; i++) {
        const struct held_path *path = &choice->paths[i];
        const struct site other = sites_of_path(choice, i);
        if (!sites_are_one(&site, &other))
            continue;
        site.held.bytes = add_saturating(site.held.bytes, path->held.bytes);
        site.held.count = add_saturating(site.held.count, path->held.count);
        site.is_growing |= path->is_growing && i == leader;
        growing += path->is_growing ? path->held.bytes : 0;
    }
    site.is_growing |= growing > site.held.bytes / 2;
    return site;
}

static bool is_first_of_site(const struct site_choice *choice, size_t index)
{
    const struct site site = sites_of_path(choice, index);
    for (size_t i = 0; i < index; i++) {
        const struct site earlier = sites_of_path(choice, i);
        if (sites_are_one(&earlier, &site))
            return false;
    }
    return site.stack.count != 0;
}

void sites_largest(const struct site_choice *choice, struct site *largest, size_t count)
{
    for (size_t leader = 0; leader < choice->count; leader++) {
        struct site site =
            is_first_of_site(choice, leader) ? sum_up(choice, leader) : (struct site){0};
        if (choice->lists_only_growing && !site.is_growing)
            continue;
        for (struct site *place = largest; place < largest + count; place++) {
            if (site.held.bytes > place->held.bytes) {
                const struct site smaller = *place;
                *place = site;
                site = smaller;
            }
        }
    }
}

bool site_has_name(const struct site *site)
{
    const char *function = site->stack.items->function;
    return *function && !starts_with(function, "__pyx_") && !starts_with(function, "pybind11::");
}

/* An extension of Python's has many nameless places, which mean nothing to the script's author. */
bool sites_are_one(const struct site *a, const struct site *b)
{
    const bool have_one_line =
        a->script && b->script ? is_same_place(a->script, b->script) : a->script == b->script;
    if (!a->stack.count || !b->stack.count || a->is_under_python != b->is_under_python ||
        a->source != b->source || !have_one_line)
        return false;
    const bool are_nameless = !site_has_name(a) && !site_has_name(b);
    return a->is_under_python && are_nameless
               ? strcmp(a->stack.items->module, b->stack.items->module) == 0
               : is_same_place(a->stack.items, b->stack.items);
}
