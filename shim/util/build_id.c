#include "util/build_id.h"

#include "util/text.h"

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
            struct text text = text_over(id->hex, sizeof id->hex);
            for (size_t i = 0; i < note.n_descsz && !text.truncated; i++)
                text_printf(&text, "%02x", notes[body + i]);
            return;
        }
        at = round_up(body + note.n_descsz, alignment);
    }
}
