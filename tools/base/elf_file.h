/* The few facts that the tool needs from a binary on disk. */
#pragma once

#include "common/base/build_id.h"
#include "common/base/numbers.h"

struct elf_file {
    bool is_dynamic; /* it names an interpreter, which is what honours LD_PRELOAD */
    bool has_symbol_table;
    struct build_id build_id;
};

/* False unless `path` is a regular file in 64-bit ELF. */
bool elf_file_read(const char *path, struct elf_file *elf);
