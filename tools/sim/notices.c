#include "sim/notices.h"

#include "common/base/text.h"
#include "common/contract/log_path.h"
#include "common/contract/simulator_evidence.h"
#include "sim/engine.h"
#include "sim/profile.h"
#include "sim/quarantine.h"
#include "sim/routines.h"
#include "sim/say.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void (*on_skipped_kernel)(const char *kernel, const char *reason);
static void (*on_bad_access)(const char *what, const void *address, bool is_write);
static const void *(*on_free)(void);
static void (*on_use_after_free)(const char *what, const void *address, bool is_write,
                                 const void *freed, size_t size, const void *stack);

#define FIND(hook) ((hook) = AS_FUNCTION(__typeof__(hook), dlsym(RTLD_DEFAULT, "zealign_" #hook)))

/* Leaves word in one index of a run that this process is out of its sight. */
static void confess_to(const char *index)
{
    char path[PATH_MAX];
    struct text link = text_over(path, sizeof path);
    text_printf(&link, "%s/%d" UNWATCHED_SUFFIX, index, getpid());
    if (!log_path_is_live_index(index) || symlink(program_invocation_short_name, path) == 0 ||
        errno == EEXIST)
        return;
    text_cut(&link, strlen(index));
    text_puts(&link, "/" INDEX_ALARM);
    utimensat(AT_FDCWD, path, NULL, 0);
}

void notices_start(void)
{
    FIND(on_skipped_kernel);
    FIND(on_bad_access);
    FIND(on_free);
    FIND(on_use_after_free);
    dlerror();
    char *indexes = on_bad_access ? NULL : strdup(profile_indexes);
    for (char *rest = indexes; rest;)
        confess_to(strsep(&rest, ":"));
    free(indexes);
}

const void *notice_free(void)
{
    return on_free ? on_free() : NULL;
}

void notice_skipped_kernel(struct routine *routine, const char *reason)
{
    static bool told_of_all;
    if (reason == engine_absence()) {
        if (!told_of_all)
            sim_say("kernels are skipped here, so their results are never computed; copies and "
                    "fills do run. The reason: %s",
                    reason);
        told_of_all = true;
    } else if (!routine->told_of_skip) {
        sim_say("the kernel %s is skipped, so its results are never computed: %s", routine->title,
                reason);
        routine->told_of_skip = true;
    }
    if (on_skipped_kernel)
        on_skipped_kernel(routine->title, reason);
}

void notice_cut_sub_groups(struct routine *routine)
{
    static const char reason[] = DOUBTFUL_PREFIX
        "Intel's engine ends a sub-group with each row of the group, where a GPU goes "
        "on into the next. That is wrong if the kernel counts on their size";
    if (!routine->told_of_cut)
        sim_say("the kernel %s ran, but %s", routine->title, reason);
    routine->told_of_cut = true;
    if (on_skipped_kernel)
        on_skipped_kernel(routine->title, reason);
}

void notice_slow_kernel(struct routine *routine, int seconds)
{
    if (!routine->told_of_slowness)
        sim_say("the kernel %s has run for %d seconds, and may just be slow. But if it waits for "
                "its other groups or for another kernel, it may never end: only a few groups of "
                "one kernel run at a time here. ZEALIGN_SIM_KERNELS=skip runs no kernels",
                routine->title, seconds);
    routine->told_of_slowness = true;
}

static void tell_of_loss(const char *kind, const char *what, const void *address, bool is_write)
{
    const struct freed *freed = quarantine_find(address, 1);
    const bool was_freed = freed && (uintptr_t)address - (uintptr_t)freed->address < freed->size;
    sim_say("the device is lost: %s%s %s 0x%" PRIxPTR ", which %s", kind, what,
            is_write ? "wrote to" : "read", (uintptr_t)address,
            was_freed  ? "has been freed"
            : is_write ? "is unmapped or read-only"
                       : "is unmapped");
    if (was_freed && on_use_after_free)
        on_use_after_free(what, address, is_write, freed->address, freed->size, freed->stack);
    else if (on_bad_access)
        on_bad_access(what, address, is_write);
}

void notice_bad_access(const struct routine *routine, const void *address, bool is_write)
{
    tell_of_loss("the kernel ", routine->title, address, is_write);
}

void notice_bad_transfer(const char *what, const void *address, bool is_write)
{
    tell_of_loss("", what, address, is_write);
}
