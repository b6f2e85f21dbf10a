/* Reads a build id from ELF notes. */
#include "common/base/build_id.h"
#include "common/base/numbers.h"

#include <elf.h>
#include <string.h>

void build_id_find(const unsigned char *notes, size_t size, size_t alignment, struct build_id *id)
{
    alignment = alignment == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t name = at + sizeof note;
        const size_t body = round_up(name + note.n_namesz, alignment);
        if (body + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            *id = (struct build_id){0};
            for (size_t i = 0; i < min_u64(2 * (size_t)note.n_descsz, sizeof id->hex - 1); i++)
                id->hex[i] = "0123456789abcdef"[(notes[body + i / 2] >> (i % 2 ? 0 : 4)) & 15];
            return;
        }
        at = round_up(body + note.n_descsz, alignment);
    }
}
