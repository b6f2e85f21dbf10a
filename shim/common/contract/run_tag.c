#include "common/contract/run_tag.h"

enum {
    FIX_BITS = 3,
    LEAST_BITS = RUN_NUMBER_BITS + FIX_BITS, /* the key comes above them, in as many as it needs */
    MOST_BITS = LEAST_BITS + RUN_KEY_BITS
};

void run_tag_put(struct text *text, const char *library, struct run_tag tag)
{
    const char *last_slash = path_base(library) - 1;
    const uint64_t bits = tag.key << LEAST_BITS | tag.number << FIX_BITS | tag.fix;
    text_put(text, library, (size_t)(last_slash - library));
    for (unsigned i = MOST_BITS; i-- > 0;)
        if (i < LEAST_BITS || bits >> i)
            text_puts(text, bits >> i & 1 ? "/." : "/");
    text_puts(text, last_slash);
}

bool run_tag_read(const char *library, struct run_tag *tag)
{
    uint64_t bits = 0;
    unsigned count = 0;
    for (ptrdiff_t end = path_base(library) - 1 - library; count < MOST_BITS; count++) {
        const bool is_set = end > 0 && library[end - 1] == '.';
        end -= is_set ? 2 : 1;
        if (end < 0 || library[end] != '/')
            break;
        bits |= (uint64_t)is_set << count;
    }
    if (count < LEAST_BITS)
        return false;
    *tag = (struct run_tag){.number = bits >> FIX_BITS & ((1U << RUN_NUMBER_BITS) - 1),
                            .fix = bits & ((1U << FIX_BITS) - 1),
                            .key = bits >> LEAST_BITS};
    return true;
}

struct label run_tag_folder(struct run_tag tag, size_t place)
{
    /* Not TMPDIR, which a test runner may change or drop. */
    static const char *const parents[RUN_FILE_PLACES] = {"/tmp", "/dev/shm"};
    return label_of("%s/zealign-run-%u", parents[place], tag.number);
}

struct label run_tag_file(struct run_tag tag, size_t place)
{
    return label_of("%s/%" PRIx64 ".conf", run_tag_folder(tag, place).chars, tag.key);
}
