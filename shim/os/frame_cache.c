/* Keeps each module and each name once, and the rules in a table of fixed size. */
#include "os/frame_cache.h"
#include "os/lasting.h"
#include "os/process.h"
#include "os/symbols.h"

enum {
    SLOT_BITS = 12
};

/* One build of a library under one path, however often it is loaded. */
struct known_module {
    struct lasting lasting;
    _Atomic uintptr_t start; /* where it was last found */
    _Atomic(const struct link_map *) map;
    bool is_permanent;
    struct module_mark mark;
    const char *listed_path, *path, *build_id;
    unsigned char marked_bytes[];
};

/* Threads write slots without a lock. The seal is made of all the other words, of the address and
 * of the module's start, so a slot that is torn, another address's or out of date does not match.
 */
struct slot {
    _Atomic uint64_t seal, module, rule[2];
};

struct known_function {
    struct lasting lasting;
    const char *name;
};

/* An address has two slots, side by side. */
static _Alignas(2 * sizeof(struct slot)) struct slot slots[1 << SLOT_BITS];
static _Atomic uint64_t unloads;

#define LOAD(word) atomic_load_explicit(&(word), memory_order_acquire)

static const char *make_absolute(const char *path)
{
    if (!path[0] || path[0] == '/')
        return path[0] ? path : process_executable;
    const size_t size = PATH_MAX + strlen(path);
    char *bytes = lasting_allocate(size);
    if (!bytes)
        return path;
    struct text absolute = text_over(bytes, size);
    process_put_path(&absolute, path);
    return bytes;
}

static struct known_module *keep_module(const struct module *module)
{
    const unsigned char *marked = (const unsigned char *)module->start + module->mark.offset;
    uint64_t hash = hash_string(hash_string(0, module->path), module->build_id.hex);
    for (size_t i = 0; i < module->mark.size; i++)
        hash = hash_number(hash, marked[i]);
    struct known_module *known = lasting_find(hash);
    if (known || !(known = lasting_allocate(sizeof *known + module->mark.size)))
        return known;
    known->lasting.hash = hash;
    known->is_permanent = module_is_permanent(module);
    known->mark = module->mark;
    known->listed_path = lasting_string(module->path, strlen(module->path));
    known->path = make_absolute(known->listed_path);
    known->build_id = lasting_string(module->build_id.hex, strlen(module->build_id.hex));
    memcpy(known->marked_bytes, marked, module->mark.size);
    return lasting_add(&known->lasting);
}

static bool is_still_at(const struct known_module *known, uintptr_t start)
{
    return known->is_permanent || (module_is_at(start, known->listed_path, LOAD(known->map)) &&
                                   memcmp((const char *)start + known->mark.offset,
                                          known->marked_bytes, known->mark.size) == 0);
}

static struct slot *first_slot_of(const void *address)
{
    return &slots[(uintptr_t)address * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
}

static struct slot *other_slot(const struct slot *slot)
{
    return &slots[(slot - slots) ^ 1];
}

static uint64_t seal_of(const void *address, const struct known_module *known, uintptr_t start,
                        const uint64_t rule[2])
{
    return (uintptr_t)address + ((uintptr_t)known ^ start << 16) +
           (rule[0] ^ rule[1] << 4) * 0x10001;
}

static uint64_t place_of(const void *address, const struct known_module *known, uintptr_t start)
{
    return known->lasting.hash + ((uintptr_t)address - start);
}

COLD static struct known_frame learn(const void *address)
{
    struct module module;
    struct known_module *known = module_find(address, &module) ? keep_module(&module) : NULL;
    if (!known)
        return (struct known_frame){.place = (uintptr_t)address};
    known->map = module.map;
    known->start = module.start;
    const struct known_frame frame = {known, unwind_rule_find(&module, (uintptr_t)address),
                                      place_of(address, known, module.start)};
    uint64_t rule[2];
    memcpy(rule, &frame.rule, sizeof rule);

    /* Taking turns lets two addresses that keep evicting each other settle side by side. */
    static atomic_uint turn;
    struct slot *slot = first_slot_of(address);
    if (slot->module && (!other_slot(slot)->module || turn++ % 3 == 0))
        slot = other_slot(slot);
    slot->module = (uintptr_t)known;
    slot->rule[0] = rule[0];
    slot->rule[1] = rule[1];
    slot->seal = seal_of(address, known, module.start, rule);
    return frame;
}

static inline bool read_slot(struct slot *slot, const void *address,
                             const struct known_module *checked, struct known_frame *frame)
{
    const uint64_t rule[2] = {LOAD(slot->rule[0]), LOAD(slot->rule[1])};
    const struct known_module *known = (const struct known_module *)LOAD(slot->module);
    if (!known)
        return false;
    const uintptr_t start = LOAD(known->start);
    if (LOAD(slot->seal) != seal_of(address, known, start, rule))
        return false;
    if (known != checked && !is_still_at(known, start)) {
        slot->module = 0;
        unloads++;
        return false;
    }
    frame->module = known;
    frame->place = place_of(address, known, start);
    memcpy(&frame->rule, rule, sizeof rule);
    return true;
}

struct known_frame frame_cache_find(const void *address, const struct known_module *checked)
{
    struct slot *slot = first_slot_of(address);
    struct known_frame frame;
    if (read_slot(slot, address, checked, &frame) ||
        read_slot(other_slot(slot), address, checked, &frame))
        return frame;
    return learn(address);
}

uint64_t frame_cache_unloads(void)
{
    return unloads;
}

const char *frame_cache_module(const void *address)
{
    const struct known_module *known = frame_cache_find(address, NULL).module;
    return known ? known->path : "";
}

/* The innermost identifier of a C++ name, or a C name as it is. */
static const char *keep_identifier(const char *symbol)
{
    const char *name = symbol;
    size_t length = strlen(symbol);
    if (starts_with(symbol, "_Z")) {
        const char *cursor = symbol + 2 + strspn(symbol + 2, "NK");
        while (*cursor >= '1' && *cursor <= '9') {
            for (length = 0; *cursor >= '0' && *cursor <= '9'; cursor++)
                length = length * 10 + (size_t)(*cursor - '0');
            name = cursor;
            length = strnlen(name, length);
            cursor = name + length;
        }
    }
    return lasting_string(name, min_u64(length, NAME_MAX));
}

/* Finding a function's name takes a search of all that its module exports. */
static const char *function_at(const void *address, const struct module *module, uint64_t place)
{
    const uint64_t hash = hash_number(UINT64_MAX, place);
    struct known_function *function = lasting_find(hash);
    if (function)
        return function->name;
    const char *symbol = symbols_name_at(module->bias, module->dynamic, (uintptr_t)address - 1);
    const char *name = symbol ? keep_identifier(symbol) : "";
    if ((function = lasting_allocate(sizeof *function))) {
        *function = (struct known_function){{.hash = hash}, name};
        lasting_add(&function->lasting);
    }
    return name;
}

struct frame frame_cache_name(const void *address)
{
    const struct known_frame frame = frame_cache_find(address, NULL);
    struct module module;
    if (!frame.module || !module_find(address, &module))
        return (struct frame){"", "", (uintptr_t)address, "", "", 0};
    return (struct frame){frame.module->path,
                          frame.module->build_id,
                          (uintptr_t)address - module.bias,
                          function_at(address, &module, frame.place),
                          "",
                          0};
}
