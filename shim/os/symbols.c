/* Walks ELF's dynamic section and hash tables. Built uninstrumented: see the header. */
#include "os/symbols.h"

#include <stddef.h>

struct table {
    const ElfW(Sym) * symbols;
    const char *strings, *soname;
    const uint32_t *old_hash; /* its second word counts the symbols */
    /* GNU's: each bucket names the first of a run of symbols, and a chain word with its lowest bit
     * set ends that run. */
    const uint32_t *buckets, *chains;
    uint32_t bucket_count;
};

static struct table table_of(uintptr_t bias, const ElfW(Dyn) * dynamic)
{
    struct table table = {0};
    uintptr_t soname = 0;
    for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
        /* The dynamic linker relocates these in place, unless the section is read-only. */
        const uintptr_t value = dynamic->d_un.d_ptr;
        const void *pointer = (const void *)(value < bias ? value + bias : value);
        if (dynamic->d_tag == DT_SYMTAB) {
            table.symbols = pointer;
        } else if (dynamic->d_tag == DT_STRTAB) {
            table.strings = pointer;
        } else if (dynamic->d_tag == DT_SONAME) {
            soname = value;
        } else if (dynamic->d_tag == DT_HASH) {
            table.old_hash = pointer;
        } else if (dynamic->d_tag == DT_GNU_HASH) {
            const uint32_t *header = pointer; /* buckets, first symbol, filter words, shift */
            table.bucket_count = header[0];
            table.buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
            table.chains = table.buckets + table.bucket_count - header[1];
        }
    }
    table.soname = table.strings ? table.strings + soname : "";
    return table;
}

/* The symbols with these indices. */
struct run {
    uint32_t first, end;
};

static struct run run_of_bucket(const struct table *table, uint32_t bucket)
{
    struct run run = {table->buckets[bucket], table->buckets[bucket]};
    if (run.first)
        while (!(table->chains[run.end++] & 1))
            continue;
    return run;
}

static struct run all_symbols(const struct table *table)
{
    for (uint32_t bucket = table->bucket_count; bucket--;)
        if (table->buckets[bucket])
            return (struct run){0, run_of_bucket(table, bucket).end};
    return (struct run){0, table->old_hash ? table->old_hash[1] : 0};
}

static bool defines_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

const char *symbols_name_at(uintptr_t bias, const ElfW(Dyn) * dynamic, uintptr_t address)
{
    const struct table table = table_of(bias, dynamic);
    if (!table.symbols || !table.strings)
        return NULL;
    for (struct run run = all_symbols(&table); run.first < run.end; run.first++) {
        const ElfW(Sym) *symbol = &table.symbols[run.first];
        if (defines_function(symbol) && address - bias - symbol->st_value < symbol->st_size)
            return table.strings + symbol->st_name;
    }
    return NULL;
}

const char *symbols_soname(uintptr_t bias, const ElfW(Dyn) * dynamic)
{
    return table_of(bias, dynamic).soname;
}

void *symbols_find(uintptr_t bias, const ElfW(Dyn) * dynamic, const char *name)
{
    const struct table table = table_of(bias, dynamic);
    if (!table.symbols || !table.strings)
        return NULL;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    struct run run =
        table.bucket_count ? run_of_bucket(&table, hash % table.bucket_count) : all_symbols(&table);
    for (; run.first < run.end; run.first++) {
        const ElfW(Sym) *symbol = &table.symbols[run.first];
        if (defines_function(symbol) && names_are_equal(table.strings + symbol->st_name, name))
            return (void *)(bias + symbol->st_value);
    }
    return NULL;
}

/* The modules that are loaded at the start are listed in the order of their search, and never go.
 * libc is one of them. */
void *symbols_find_next(const char *name)
{
    const struct link_map *module = _r_debug.r_map;
    while (module && module->l_ld != _DYNAMIC)
        module = module->l_next;
    void *found = NULL;
    while (!found && module && (module = module->l_next))
        found = symbols_find(module->l_addr, module->l_ld, name);
    return found;
}
