/* The program and the shared objects loaded in it. Nothing here takes a lock or calls malloc. */
#pragma once

#include "common/base/build_id.h"
#include "common/base/text.h"

#include <link.h>

/* Some bytes of a module's first page that tell it from other builds: the note with its build id,
 * or else its ELF header. */
struct module_mark {
    uint16_t offset, size;
};

struct module {
    const char *path; /* empty for the program itself */
    uintptr_t bias;   /* an address less this is what addr2line wants */
    uintptr_t start, end;
    const ElfW(Dyn) * dynamic;
    const struct link_map *map;
    const ElfW(Phdr) * segments;
    uint16_t segment_count;
    struct module_mark mark;
    struct build_id build_id;
};

bool module_find(const void *address, struct module *module);

/* The first module whose file name starts with `prefix`. It takes about one system call for each
 * library that is loaded, as module_find does before glibc 2.35. */
bool module_find_named(const char *prefix, struct module *module);

static inline bool module_holds(const struct module *module, const void *address)
{
    return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

/* The address of its first segment of this type; 0 if it has none. */
uintptr_t module_segment(const struct module *module, uint32_t type);

/* How far it can be read from `address` on: the end of that segment, or else `address` itself. */
uintptr_t module_readable_end(const struct module *module, uintptr_t address);

/* Whether it is known to have been loaded with the program, so that it cannot be unloaded. */
bool module_is_permanent(const struct module *module);

/* Whether a library of this path starts at `start`. If so, its first page can be read. `map` is the
 * one that it was last found with. This is far quicker than module_find. */
bool module_is_at(uintptr_t start, const char *path, const struct link_map *map);

/* Whether `address` lies in this library. */
bool module_is_ours(const void *address);
