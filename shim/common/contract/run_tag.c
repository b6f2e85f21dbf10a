#include "common/contract/run_tag.h"

enum {
    FIX_BITS = 3,
    TAG_BITS = RUN_NUMBER_BITS + FIX_BITS
};

void run_tag_put(struct text *text, const char *library, struct run_tag tag)
{
    const char *last_slash = path_base(library) - 1;
    const unsigned bits = tag.number << FIX_BITS | tag.fix;
    text_put(text, library, (size_t)(last_slash - library));
    for (unsigned i = TAG_BITS; i-- > 0;)
        text_puts(text, bits >> i & 1 ? "/." : "/");
    text_puts(text, last_slash);
}

bool run_tag_read(const char *library, struct run_tag *tag)
{
    unsigned bits = 0;
    ptrdiff_t end = path_base(library) - 1 - library;
    for (unsigned i = 0; i < TAG_BITS; i++) {
        const bool is_set = end > 0 && library[end - 1] == '.';
        end -= is_set ? 2 : 1;
        if (end < 0 || library[end] != '/')
            return false;
        bits |= (unsigned)is_set << i;
    }
    *tag = (struct run_tag){bits >> FIX_BITS, bits & ((1U << FIX_BITS) - 1)};
    return true;
}

struct label run_tag_file(struct run_tag tag, size_t place)
{
    /* Not TMPDIR, which a test runner may change or drop. */
    static const char *const folders[RUN_FILE_PLACES] = {"/tmp", "/dev/shm"};
    return label_of("%s/zealign-run-%u.conf", folders[place], tag.number);
}
