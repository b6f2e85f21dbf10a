/* Finds the end of a line. */
#include "common/base/line.h"
#include "common/base/text.h"

char *line_take(char *text, struct line_cursor *cursor, bool is_complete)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (cursor->after_return && text[cursor->next]) {
        cursor->after_return = false;
        cursor->next += text[cursor->next] == '\n';
    }
    char *line = text + cursor->next;
    const size_t length = strcspn(line, "\r\n");
    if (!line[length] && !(is_complete && length))
        return NULL;
    cursor->after_return = line[length] == '\r';
    cursor->next += length + (line[length] != '\0');
    line[length] = '\0';
    return starts_with(line, mark) ? line + sizeof mark - 1 : line;
}
