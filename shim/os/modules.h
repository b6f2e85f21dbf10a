/* The program and the shared objects loaded in it. Nothing here waits for another thread's
 * constructors. */
#pragma once

#include "common/base/build_id.h"
#include "common/base/text.h"

#include <link.h>

struct module {
    const char *path; /* empty for the program itself */
    uintptr_t bias;   /* an address less this is what addr2line wants */
    uintptr_t start, end;
    const ElfW(Dyn) * dynamic;
    struct build_id build_id;
};

/* Before glibc 2.35, this waits as the next does. */
bool module_find(const void *address, struct module *module);

/* The first module whose file name starts with `prefix`. It waits for any thread that is inside
 * dl_iterate_phdr. */
bool module_find_named(const char *prefix, struct module *module);

static inline bool module_holds(const struct module *module, const void *address)
{
    return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

/* False where taking a stack could hang, which is only ever in a forked child. */
bool modules_can_unwind(void);
void modules_after_fork(void);
/* A library has been loaded, which shows that no fork has left the list locked. */
void modules_after_load(void);

/* Whether `address` lies in this library. */
bool module_is_ours(const void *address);
