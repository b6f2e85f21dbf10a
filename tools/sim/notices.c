#include "sim/notices.h"

#include "common/base/escape.h"
#include "common/base/text.h"
#include "sim/engine.h"
#include "sim/routines.h"

#include <dlfcn.h>
#include <stdio.h>

static void (*on_skipped_kernel)(const char *kernel, const char *reason);
static void (*on_bad_access)(const char *what, const void *address, bool is_write);

void notices_start(void)
{
    on_skipped_kernel = AS_FUNCTION(__typeof__(on_skipped_kernel),
                                    dlsym(RTLD_DEFAULT, "zealign_on_skipped_kernel"));
    on_bad_access =
        AS_FUNCTION(__typeof__(on_bad_access), dlsym(RTLD_DEFAULT, "zealign_on_bad_access"));
    dlerror();
}

void sim_say(const char *format, ...)
{
    char raw_bytes[1024], line_bytes[1536];
    struct text raw = text_over(raw_bytes, sizeof raw_bytes);
    struct text line = text_over(line_bytes, sizeof line_bytes);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    escape_visible(&line, raw.data);
    (void)fprintf(stderr, "zealign simulator: %s\n", line.data);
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
    if (!routine->told_of_cut)
        sim_say("the kernel %s runs with other sub-groups than on a GPU: Intel's engine ends one "
                "with each row of the group. If the kernel counts on their size, its results are "
                "wrong here",
                routine->title);
    routine->told_of_cut = true;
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
    sim_say("the device is lost: %s%s %s 0x%" PRIxPTR ", which is %s", kind, what,
            is_write ? "wrote to" : "read", (uintptr_t)address,
            is_write ? "unmapped or read-only" : "unmapped");
    if (on_bad_access)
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
