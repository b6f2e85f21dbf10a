#include "os/modules.h"

#include "common/base/text.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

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

static struct {
    atomic_uint walkers;
    bool is_stuck;
} modules;

bool modules_enter(void)
{
    modules.walkers += !modules.is_stuck;
    return !modules.is_stuck;
}

void modules_leave(void)
{
    modules.walkers--;
}

void modules_after_fork(void)
{
    modules.is_stuck |= modules.walkers != 0;
}

static bool find(struct search search)
{
    if (!modules_enter())
        return false;
    const bool found = dl_iterate_phdr(visit, &search);
    modules_leave();
    return found;
}

bool module_find(const void *address, struct module *module)
{
    return find((struct search){.address = address, .found = module});
}

bool module_find_named(const char *prefix, struct module *module)
{
    return find((struct search){.prefix = prefix, .found = module});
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
    if (modules_enter()) {
        dl_iterate_phdr(read_unloads, &count);
        modules_leave();
    }
    return count;
}

bool module_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)own_start && (uintptr_t)address < (uintptr_t)own_end;
}
