#include "base/elf_file.h"

#include "common/base/build_id.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_at(int file, void *buffer, size_t size, uint64_t offset)
{
    return offset < INT64_MAX && pread(file, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool read_headers(int file, struct elf_file *elf)
{
    Elf64_Ehdr header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;

    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum &&
                       read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
         i++) {
        unsigned char notes[4096];
        const size_t size = min_u64(segment.p_filesz, sizeof notes);
        elf->is_dynamic |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_NOTE && read_at(file, notes, size, segment.p_offset))
            build_id_find(notes, size, segment.p_align, &elf->build_id);
    }
    Elf64_Shdr section;
    for (size_t i = 0; i < header.e_shnum &&
                       read_at(file, &section, sizeof section, header.e_shoff + i * sizeof section);
         i++)
        elf->has_symbol_table |= section.sh_type == SHT_SYMTAB;
    return true;
}

bool elf_file_read(const char *path, struct elf_file *elf)
{
    *elf = (struct elf_file){0};
    struct stat status;
    const int file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const bool is_elf = file >= 0 && read_headers(file, elf);
    if (file >= 0)
        close(file);
    return is_elf;
}
