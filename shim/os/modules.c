/* Reads the dynamic linker's list without its lock. Another thread may be unloading a module, and a
 * fork may have caught one half unloaded. So no entry is read before it is proven readable, and
 * none is believed unless its neighbour and the module's own headers agree with it. */
#include "os/modules.h"
#include "os/readable.h"

#include <sys/auxv.h>

enum {
    MOST_MODULES = 1 << 16,
    MOST_RESTARTS = 8
};

/* The linker marks both ends of the object that it is linking. */
extern const char own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char own_end[] __asm__("_end") __attribute__((visibility("hidden")));

/* glibc's lookup without a lock, from 2.35 on. Older headers lack it. */
struct found_object {
    uint64_t flags;
    const void *start, *end;
    const struct link_map *map;
    uint64_t rest[8];
};
extern int find_object(const void *address, struct found_object *found) __asm__("_dl_find_object")
    __attribute__((weak));

/* A copy of an entry of the list. */
struct entry {
    const struct link_map *map;
    struct link_map fields;
};

/* A walk along the list. */
struct listing {
    struct entry entry;
    struct readable proof;
    unsigned steps, restarts;
};

static bool read_entry(struct readable *proof, const struct link_map *map, struct entry *entry)
{
    entry->map = map;
    return readable_copy(proof, &entry->fields, (uintptr_t)map, sizeof entry->fields);
}

/* Moves to the next entry. If the list changes on the way, the walk starts again. */
static bool list_next(struct listing *listing)
{
    struct entry *entry = &listing->entry;
    while (listing->steps++ < MOST_MODULES && listing->restarts < MOST_RESTARTS) {
        const struct link_map *previous = entry->map;
        const struct link_map *next = previous ? entry->fields.l_next : _r_debug.r_map;
        if (!next)
            return false;
        if (read_entry(&listing->proof, next, entry) && entry->fields.l_prev == previous)
            return true;
        *listing = (struct listing){.restarts = listing->restarts + 1};
    }
    return false;
}

/* The length of a path whose memory may have been freed; PATH_MAX if it has no end. */
UNCHECKED static size_t measure_path(struct readable *proof, const volatile char *path)
{
    for (size_t length = 0; length < PATH_MAX; length++) {
        if (!readable_prove(proof, (uintptr_t)path + length, 1))
            break;
        if (!path[length])
            return length;
    }
    return PATH_MAX;
}

/* As starts_with, which a sanitizer in the host would check. */
UNCHECKED static bool begins(const volatile char *string, const char *prefix)
{
    for (; *prefix && *prefix == *string; prefix++)
        string++;
    return !*prefix;
}

UNCHECKED static bool is_named(struct readable *proof, const volatile char *path,
                               const char *prefix)
{
    size_t base = measure_path(proof, path);
    if (base == PATH_MAX)
        return false;
    while (base && path[base - 1] != '/')
        base--;
    return begins(path + base, prefix);
}

/* A library's ELF header lies at its base. The program may have none. */
static bool find_segments(uintptr_t base, struct module *module)
{
    if (module->map == _r_debug.r_map) {
        module->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        module->segment_count = (uint16_t)getauxval(AT_PHNUM);
        return true;
    }
    struct readable proof = {0};
    ElfW(Ehdr) header;
    if (!readable_copy(&proof, &header, base, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    module->segments = (const ElfW(Phdr) *)(base + header.e_phoff);
    module->segment_count = header.e_phnum;
    return readable_prove(&proof, base + header.e_phoff, header.e_phnum * sizeof(ElfW(Phdr)));
}

/* NULL also in the gaps between segments, where other memory can lie. */
static const ElfW(Phdr) * segment_at(const struct module *module, uintptr_t address)
{
    const ElfW(Phdr) *end = module->segments + module->segment_count;
    for (const ElfW(Phdr) *segment = module->segments; segment < end; segment++)
        if (segment->p_type == PT_LOAD &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

static void read_notes(const ElfW(Phdr) * segment, struct module *module)
{
    const uintptr_t notes = module->bias + segment->p_vaddr;
    const uintptr_t end = notes + segment->p_memsz;
    if (module->build_id.hex[0] || module_readable_end(module, notes) < end)
        return;
    build_id_find((const unsigned char *)notes, end - notes, segment->p_align, &module->build_id);
    if (module->build_id.hex[0] && end - module->start <= SMALLEST_PAGE)
        module->mark =
            (struct module_mark){(uint16_t)(notes - module->start), (uint16_t)(end - notes)};
}

static bool describe(const struct entry *entry, uintptr_t base, struct module *module)
{
    *module = (struct module){.path = entry->fields.l_name,
                              .bias = entry->fields.l_addr,
                              .start = UINTPTR_MAX,
                              .dynamic = entry->fields.l_ld,
                              .map = entry->map,
                              .mark.size = sizeof(ElfW(Ehdr))};
    if (!find_segments(base, module) ||
        module_segment(module, PT_DYNAMIC) != (uintptr_t)module->dynamic)
        return false;
    const ElfW(Phdr) *end = module->segments + module->segment_count;
    for (const ElfW(Phdr) *segment = module->segments; segment < end; segment++) {
        if (segment->p_type == PT_LOAD) {
            module->start = min_u64(module->start, module->bias + segment->p_vaddr);
            module->end = max_u64(module->end, module->bias + segment->p_vaddr + segment->p_memsz);
        }
    }
    for (const ElfW(Phdr) *segment = module->segments; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_notes(segment, module);
    return true;
}

/* Only one module can hold an address: that whose base is the nearest below it. */
static struct entry find_nearest(uintptr_t address)
{
    struct entry nearest = {0};
    for (struct listing listing = {0}; list_next(&listing);) {
        const uintptr_t base = listing.entry.fields.l_addr;
        if (!listing.entry.fields.l_prev) /* the walk has started, or started again */
            nearest = (struct entry){0};
        if (base <= address && (!nearest.map || base > nearest.fields.l_addr))
            nearest = listing.entry;
    }
    return nearest;
}

bool module_find(const void *address, struct module *module)
{
    struct entry entry = {0};
    struct found_object found = {0};
    if (!find_object)
        entry = find_nearest((uintptr_t)address);
    else if (find_object(address, &found) != 0 ||
             !read_entry(&(struct readable){0}, found.map, &entry))
        return false;
    /* `start` can be that of a later segment, but a library that is linked for a fixed address has
     * no bias to go by. */
    struct module candidate;
    const bool is_found = entry.map &&
                          (describe(&entry, entry.fields.l_addr, &candidate) ||
                           describe(&entry, (uintptr_t)found.start, &candidate)) &&
                          segment_at(&candidate, (uintptr_t)address);
    if (is_found)
        *module = candidate;
    return is_found;
}

bool module_find_named(const char *prefix, struct module *module)
{
    for (struct listing listing = {0}; list_next(&listing);)
        if (is_named(&listing.proof, listing.entry.fields.l_name, prefix) &&
            module_find(listing.entry.fields.l_ld, module))
            return true;
    return false;
}

uintptr_t module_segment(const struct module *module, uint32_t type)
{
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return module->bias + module->segments[i].p_vaddr;
    return 0;
}

uintptr_t module_readable_end(const struct module *module, uintptr_t address)
{
    const ElfW(Phdr) *segment = segment_at(module, address);
    return segment && (segment->p_flags & PF_R) ? module->bias + segment->p_vaddr + segment->p_memsz
                                                : address;
}

/* Whatever is loaded later is listed after the dynamic linker itself. */
bool module_is_permanent(const struct module *module)
{
    bool is_listed = false;
    for (struct listing listing = {0}; list_next(&listing);) {
        is_listed |= listing.entry.map == module->map;
        if (listing.entry.fields.l_addr == _r_debug.r_ldbase)
            return is_listed;
    }
    return false;
}

/* free overwrites the first words of an entry, so one that is gone no longer names its module. */
static bool is_listed_at(uintptr_t start, const char *path, const struct link_map *map)
{
    struct readable proof = {0};
    struct entry entry;
    return read_entry(&proof, map, &entry) && entry.fields.l_addr == start &&
           measure_path(&proof, entry.fields.l_name) == strlen(path) &&
           begins(entry.fields.l_name, path) && readable_prove(&proof, start, SMALLEST_PAGE);
}

bool module_is_at(uintptr_t start, const char *path, const struct link_map *map)
{
    struct found_object found;
    if (!find_object)
        return is_listed_at(start, path, map);
    return find_object((const void *)start, &found) == 0 && (uintptr_t)found.start == start &&
           strcmp(found.map->l_name, path) == 0;
}

bool module_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)own_start && (uintptr_t)address < (uintptr_t)own_end;
}
