/* The formats are in CPython's lnotab_notes.txt and locations.md. */
#include "os/python_lines.h"
#include "common/base/numbers.h"

#include <stdatomic.h>

enum {
    NO_LINE_IN_3_10 = -128,
    ENTRY_START = 0x80,
    MORE_DIGITS = 0x40,
    REMEMBERED = 512,
    LINE_BITS = 24,
    HASHED_BYTES = 512
};

/* The kinds of entry from 3.11 on. Those below stay on the same line. */
enum {
    ONE_LINE_0 = 10,
    NO_COLUMNS = 13,
    NO_LOCATION = 15
};

/* Each pair of bytes moves the address and the line. */
static int64_t search_pairs(struct peek *peek, const struct line_table *table, uint64_t instruction)
{
    const bool is_3_9 = table->minor == 9;
    const uint64_t wanted = is_3_9 ? instruction : 2 * instruction;
    int64_t line = table->first_line;
    uint64_t address = 0;
    for (uintptr_t at = table->start; at + 1 < table->end && !peek->has_failed; at += 2) {
        address += peek_number(peek, at, 1);
        const int64_t step = (int64_t)(peek_number(peek, at + 1, 1) ^ 0x80) - 0x80;
        const bool has_line = is_3_9 || step != NO_LINE_IN_3_10;
        if (address > wanted)
            return is_3_9 ? line : has_line ? line + step : 0;
        line += has_line ? step : 0;
    }
    return is_3_9 ? line : 0;
}

/* Six bits to a byte, lowest first; the lowest of all is the sign. */
static int64_t read_step(struct peek *peek, uintptr_t at, uintptr_t end)
{
    uint64_t value = 0;
    uint64_t byte = MORE_DIGITS;
    for (unsigned shift = 0; (byte & MORE_DIGITS) && at < end && shift < 32; shift += 6) {
        byte = peek_number(peek, at++, 1);
        value |= byte % MORE_DIGITS << shift;
    }
    return value % 2 ? -(int64_t)(value / 2) : (int64_t)(value / 2);
}

/* An entry's first byte has its kind, and how many instructions it covers. */
static int64_t search_entries(struct peek *peek, const struct line_table *table,
                              uint64_t instruction)
{
    int64_t line = table->first_line;
    uint64_t covered = 0;
    for (uintptr_t at = table->start; at < table->end && !peek->has_failed; at++) {
        const uint64_t byte = peek_number(peek, at, 1);
        if (byte < ENTRY_START)
            continue;
        const int64_t kind = (int64_t)(byte >> 3 & 15);
        if (kind >= ONE_LINE_0 && kind != NO_LOCATION)
            line += kind < NO_COLUMNS ? kind - ONE_LINE_0 : read_step(peek, at + 1, table->end);
        covered += (byte & 7) + 1;
        if (covered > instruction)
            return kind == NO_LOCATION ? 0 : line;
    }
    return 0;
}

/* A freed table's address is used again, so its first bytes count too. */
static uint64_t hash_question(struct peek *peek, const struct line_table *table,
                              uint64_t instruction)
{
    uint64_t hash = hash_number(hash_number(0, table->start), table->end);
    hash = hash_number(hash_number(hash, (uint64_t)table->first_line), instruction);
    return peek_hash(peek, hash, table->start, min_u64(table->end - table->start, HASHED_BYTES));
}

uint64_t python_line(struct peek *peek, const struct line_table *table, uint64_t instruction)
{
    /* A long module's table takes tens of microseconds to search. Each word here has a line, and
     * above that most of its question's hash. */
    static _Atomic uint64_t remembered[REMEMBERED];
    const uint64_t hash = hash_question(peek, table, instruction);
    const uint64_t most = (UINT64_C(1) << LINE_BITS) - 1;
    const uint64_t known = remembered[hash % REMEMBERED];
    if ((known ^ hash) <= most)
        return known & most;
    const int64_t found = table->minor < 11 ? search_pairs(peek, table, instruction)
                                            : search_entries(peek, table, instruction);
    const uint64_t line = (uint64_t)found <= most ? (uint64_t)found : 0;
    if (!peek->has_failed)
        remembered[hash % REMEMBERED] = (hash & ~most) | line;
    return line;
}
