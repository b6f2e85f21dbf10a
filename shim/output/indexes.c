/* Walks a list of indexes. */
#include "output/indexes.h"
#include "common/contract/log_path.h"

bool indexes_next_live(const char **list, struct text *index)
{
    while (**list) {
        const size_t length = strcspn(*list, ":");
        text_cut(index, 0);
        text_put(index, *list, length);
        *list += length + ((*list)[length] == ':');
        if (log_path_is_live_index(index->data))
            return true;
    }
    return false;
}

const char *indexes_outermost(const char *list)
{
    static char bytes[PATH_MAX];
    static char found[PATH_MAX];
    struct text index = text_over(bytes, sizeof bytes);
    found[0] = '\0';
    while (indexes_next_live(&list, &index))
        memcpy(found, bytes, index.length + 1);
    return found;
}
