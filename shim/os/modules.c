/* Finds modules without a lock where glibc allows it, and in a forked child. */
#include "os/modules.h"
#include "common/base/build_id.h"
#include "os/symbols.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#define FIND_OBJECT "_dl_find_object"

/* The linker marks both ends of the object that it is linking. */
extern const char own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char own_end[] __asm__("_end") __attribute__((visibility("hidden")));

struct search {
    const void *address;
    const char *prefix;
    struct module *found;
};

static int visit(struct dl_phdr_info *info, size_t info_size, void *argument)
{
    (void)info_size;
    const struct search *search = argument;
    struct module module = {.path = info->dlpi_name, .bias = info->dlpi_addr, .start = UINTPTR_MAX};
    const ElfW(Phdr) *headers_end = info->dlpi_phdr + info->dlpi_phnum;
    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < headers_end; header++) {
        if (header->p_type == PT_LOAD) {
            module.start = min_u64(module.start, module.bias + header->p_vaddr);
            module.end = max_u64(module.end, module.bias + header->p_vaddr + header->p_memsz);
        } else if (header->p_type == PT_DYNAMIC) {
            module.dynamic = (const ElfW(Dyn) *)(module.bias + header->p_vaddr);
        }
    }
    if (search->prefix ? !starts_with(path_base(module.path), search->prefix)
                       : !module_holds(&module, search->address))
        return 0;

    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < headers_end; header++) {
        const unsigned char *notes = (const unsigned char *)(module.bias + header->p_vaddr);
        if (header->p_type == PT_NOTE && module_holds(&module, notes))
            build_id_find(notes, header->p_memsz, header->p_align, &module.build_id);
    }
    *search->found = module;
    return 1;
}

/* fork leaves dl_iterate_phdr's lock taken for ever, if another thread held it just then. That
 * cannot be seen, so the child of any threaded parent lists the modules without the lock. */
static atomic_bool lock_may_be_stuck;

extern char single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

/* glibc's lookup without a lock, from 2.35 on. Older headers lack it. */
struct found_object {
    uint64_t flags;
    const void *start, *end;
    const struct link_map *map;
    uint64_t rest[8];
};
extern int find_object(const void *address, struct found_object *found) __asm__(FIND_OBJECT)
    __attribute__((weak));

void modules_after_fork(void)
{
    if (!&single_threaded || !single_threaded)
        lock_may_be_stuck = true;
}

void modules_after_load(void)
{
    lock_may_be_stuck = false;
}

static bool is_program(const struct link_map *map)
{
    return !map->l_prev && !map->l_name[0];
}

/* A library's ELF header lies at its base. The program may have none. */
static int visit_map(const struct link_map *map, uintptr_t base, struct search *search)
{
    const ElfW(Ehdr) *header = is_program(map) ? NULL : (const ElfW(Ehdr) *)base;
    struct dl_phdr_info info = {
        map->l_addr, map->l_name,
        (const ElfW(Phdr) *)(header ? base + header->e_phoff : getauxval(AT_PHDR)),
        .dlpi_phnum = header ? header->e_phnum : (ElfW(Half))getauxval(AT_PHNUM)};
    return visit(&info, sizeof info, search);
}

/* The only module that can be the one, by the list alone. No other may be read: one that was being
 * unloaded at the fork stays in the child's list, without its memory. */
static const struct link_map *find_candidate(const struct search *search)
{
    const struct link_map *nearest = NULL;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (search->prefix && starts_with(path_base(map->l_name), search->prefix))
            return map;
        const bool lies_below = !search->prefix && map->l_addr <= (uintptr_t)search->address;
        if (lies_below && (!nearest || map->l_addr > nearest->l_addr))
            nearest = map;
    }
    return nearest;
}

static bool walk(struct search *search)
{
    if (!lock_may_be_stuck)
        return dl_iterate_phdr(visit, search);
    const struct link_map *map = find_candidate(search);
    return map && visit_map(map, map->l_addr, search);
}

/* A libgcc_s that was built for an older glibc takes dl_iterate_phdr's lock. This looks once, since
 * a walk without the lock is not safe beside another thread's dlclose. */
COLD static bool unwinder_needs_no_lock(void)
{
    static atomic_bool has_looked, needs_none;
    struct module unwinder;
    if (!atomic_exchange(&has_looked, true) && module_find_named("libgcc_s.so", &unwinder))
        needs_none = symbols_mention(unwinder.bias, unwinder.dynamic, FIND_OBJECT);
    return needs_none;
}

bool modules_can_unwind(void)
{
    return !lock_may_be_stuck || unwinder_needs_no_lock();
}

bool module_find(const void *address, struct module *module)
{
    struct search search = {.address = address, .found = module};
    struct found_object found;
    if (!find_object)
        return walk(&search);
    if (find_object(address, &found) != 0)
        return false;
    /* `start` can be that of a later segment, but a library that is linked for a fixed address has
     * no bias to go by. */
    const uintptr_t bias = found.map->l_addr;
    const bool has_header = !is_program(found.map) && memcmp(found.start, ELFMAG, SELFMAG) == 0;
    return visit_map(found.map, has_header ? (uintptr_t)found.start : bias, &search);
}

bool module_find_named(const char *prefix, struct module *module)
{
    return walk(&(struct search){.prefix = prefix, .found = module});
}

bool module_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)own_start && (uintptr_t)address < (uintptr_t)own_end;
}
