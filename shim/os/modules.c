/* Lists the modules, also in a forked child. */
#include "os/modules.h"
#include "common/base/build_id.h"

#include <sys/auxv.h>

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
static bool lock_may_be_stuck;

extern char single_threaded __asm__("__libc_single_threaded") __attribute__((weak));
extern int find_object(void) __asm__("_dl_find_object") __attribute__((weak));

void modules_after_fork(void)
{
    lock_may_be_stuck |= !&single_threaded || !single_threaded;
}

static int walk(int (*each)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    if (!lock_may_be_stuck)
        return dl_iterate_phdr(each, argument);
    int result = 0;
    for (const struct link_map *map = _r_debug.r_map; map && !result; map = map->l_next) {
        /* A library's ELF header lies at its base. The program, listed first, may have none. */
        const ElfW(Ehdr) *header = map->l_prev ? (const ElfW(Ehdr) *)map->l_addr : NULL;
        struct dl_phdr_info info = {
            map->l_addr, map->l_name,
            (const ElfW(Phdr) *)(header ? map->l_addr + header->e_phoff : getauxval(AT_PHDR)),
            .dlpi_phnum = header ? header->e_phnum : (ElfW(Half))getauxval(AT_PHNUM)};
        result = each(&info, sizeof info, argument);
    }
    return result;
}

/* From glibc 2.35 on, the unwinder needs no lock, once it has been loaded. */
bool modules_can_unwind(void)
{
    return !lock_may_be_stuck ||
           (find_object && module_find_named("libgcc_s.so", &(struct module){0}));
}

bool module_find(const void *address, struct module *module)
{
    return walk(visit, &(struct search){.address = address, .found = module});
}

bool module_find_named(const char *prefix, struct module *module)
{
    return walk(visit, &(struct search){.prefix = prefix, .found = module});
}

static int read_unloads(struct dl_phdr_info *info, size_t info_size, void *count)
{
    (void)info_size;
    *(uint64_t *)count = info->dlpi_subs;
    return 1;
}

uint64_t modules_unloaded(void)
{
    uint64_t count = 0;
    walk(read_unloads, &count);
    return count;
}

bool module_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)own_start && (uintptr_t)address < (uintptr_t)own_end;
}
