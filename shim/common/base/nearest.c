#include "common/base/nearest.h"

#include "common/base/numbers.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 40,
    MOST_EDITS = 2
};

/* Levenshtein's, with a swap of two neighbours as one edit. It keeps only the last three rows,
 * since the library may have little stack. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED);
    const size_t columns = strnlen(b, LONGEST_COMPARED);
    unsigned char edits[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        unsigned char *row = edits[i % 3];
        const unsigned char *above = edits[(i + 2) % 3];
        const unsigned char *two_above = edits[(i + 1) % 3];
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = min_u64(above[j - 1] + (size_t)(a[i - 1] != b[j - 1]),
                               min_u64(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_u64(best, two_above[j - 2] + 1U);
            row[j] = (unsigned char)best;
        }
    }
    return edits[rows % 3][columns];
}

void nearest_offer(struct nearest *nearest, const char *choice)
{
    const char *word = nearest->word;
    const bool one_holds_other =
        strlen(word) > 3 && strlen(choice) > 2 && (strstr(choice, word) || strstr(word, choice));
    const size_t edits = min_u64(distance(word, choice), one_holds_other ? MOST_EDITS : SIZE_MAX);
    const bool is_near = edits <= MOST_EDITS && edits < strlen(word);
    if (is_near && (!nearest->choice || edits < nearest->edits)) {
        nearest->choice = choice;
        nearest->edits = edits;
    }
}
