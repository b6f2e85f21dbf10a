/* Finds the module and the exported function of an address, and keeps copies of their names. */
#include "os/frame_cache.h"
#include "os/kept.h"
#include "os/modules.h"
#include "os/process.h"
#include "os/symbols.h"

struct kept_string {
    struct kept kept;
    char chars[];
};

struct kept_frame {
    struct kept kept;
    struct frame frame;
    uint64_t place;
};

static _Atomic uint64_t epoch;

/* A module may be unloaded before its name is shown. */
static const char *copy(const char *string, size_t length)
{
    struct kept_string *item = calloc(1, sizeof *item + length + 1);
    if (!item)
        return "";
    memcpy(item->chars, string, length);
    item->kept.hash = hash_string(UINT64_MAX, item->chars);
    item = kept_add(&item->kept);
    return item->chars;
}

static const char *copy_path(const char *path)
{
    char *bytes = malloc(PATH_MAX); /* too large for the host's stack */
    if (!bytes)
        return "";
    struct text absolute = text_over(bytes, PATH_MAX);
    process_put_path(&absolute, path);
    const char *kept = copy(absolute.data, absolute.length);
    free(bytes);
    return kept;
}

/* The innermost identifier of a C++ name, or a C name as it is. */
static const char *copy_function_name(const char *symbol)
{
    const char *name = symbol;
    size_t length = strlen(symbol);
    if (starts_with(symbol, "_Z")) {
        const char *cursor = symbol + 2 + strspn(symbol + 2, "NK");
        while (*cursor >= '1' && *cursor <= '9') {
            char *digits_end;
            length = strtoul(cursor, &digits_end, 10);
            name = digits_end;
            length = strnlen(name, length);
            cursor = name + length;
        }
    }
    return copy(name, min_u64(length, NAME_MAX));
}

static uint64_t hash_of(const void *address)
{
    return hash_number(hash_number(UINT64_MAX, epoch), (uintptr_t)address);
}

/* Finding a function's name takes a search of all that its module exports. */
static struct frame name_frame(const void *address)
{
    struct frame frame = {"", "", (uintptr_t)address, "", "", 0};
    struct module module;
    if (!module_find(address, &module))
        return frame;
    frame.module = copy_path(module.path[0] ? module.path : process_executable);
    frame.build_id = copy(module.build_id.hex, strlen(module.build_id.hex));
    frame.offset -= module.bias;
    const char *symbol = symbols_name_at(module.bias, module.dynamic, (uintptr_t)address - 1);
    if (symbol)
        frame.function = copy_function_name(symbol);
    return frame;
}

static uint64_t find_place(const void *address)
{
    struct module module;
    if (!module_find(address, &module))
        return hash_number(0, (uintptr_t)address);
    return hash_number(hash_string(hash_string(0, module.path), module.build_id.hex),
                       (uintptr_t)address - module.bias);
}

uint64_t frame_cache_epoch(void)
{
    return epoch;
}

static bool lies_in(const struct frame *frame, const void *address, const struct module *module)
{
    const char *path = module->path[0] ? module->path : process_executable;
    return frame->offset == (uintptr_t)address - module->bias &&
           strcmp(frame->build_id, module->build_id.hex) == 0 &&
           strcmp(path_base(frame->module), path_base(path)) == 0;
}

/* The dynamic linker counts its unloads, but tells them only under its lock. */
void frame_cache_check(const void *const *addresses, size_t depth)
{
    struct module module = {0};
    for (size_t i = 0; i < depth; i++) {
        const struct kept_frame *item = kept_find(hash_of(addresses[i]));
        if (!item || (!module_holds(&module, addresses[i]) && !module_find(addresses[i], &module)))
            continue;
        if (!lies_in(&item->frame, addresses[i], &module)) {
            epoch++;
            return;
        }
    }
}

uint64_t frame_cache_place(const void *address)
{
    const struct kept_frame *item = kept_find(hash_of(address));
    return item ? item->place : find_place(address);
}

struct frame frame_cache_name(const void *address)
{
    struct kept_frame *item = kept_find(hash_of(address));
    if (item)
        return item->frame;
    const struct frame frame = name_frame(address);
    if ((item = malloc(sizeof *item))) {
        *item = (struct kept_frame){{.hash = hash_of(address)}, frame, find_place(address)};
        kept_add(&item->kept);
    }
    return frame;
}

const char *frame_cache_module(const void *address)
{
    const struct kept_frame *item = kept_find(hash_of(address));
    struct module module;
    if (item)
        return item->frame.module;
    return module_find(address, &module) ? module.path : "";
}
