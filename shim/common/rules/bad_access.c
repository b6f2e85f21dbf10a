/* Looks up the history of an address. */
#include "common/rules/bad_access.h"

static enum cause history_of(const struct ledger *ledger, uintptr_t address, struct extent *about)
{
    const struct span span = span_of(0, address, 1);
    const struct ledger_entry *reserved = ledger_reservation_at(ledger, span);
    if (!reserved) {
        *about = endings_holding(&ledger->frees, address);
        return about->seq ? CAUSE_access_after_free : CAUSE_access_unreserved;
    }
    const struct ledger_entry *map = ledger_next_map(ledger, NULL, span);
    if (map) {
        *about = map->extent;
        return map->extent.is_orphan ? CAUSE_access_after_destroy : CAUSE_access_forbidden;
    }
    *about = endings_holding(&ledger->unmaps, address);
    if (about->seq > reserved->extent.seq)
        return CAUSE_access_after_unmap;
    *about = reserved->extent;
    return CAUSE_access_unmapped;
}

void bad_access_explain(const struct ledger *ledger, const char *accessor, uintptr_t address,
                        bool is_write, struct finding *finding)
{
    struct extent about;
    const enum cause cause = history_of(ledger, address, &about);
    *finding = (struct finding){.rule = RULE_BAD_ACCESS,
                                .severity = rules[RULE_BAD_ACCESS].severity,
                                .cause = cause,
                                .call = CALL_COUNT,
                                .accessor = accessor,
                                .is_write = is_write,
                                .address = address,
                                .conflict_seq = about.seq,
                                .conflict_size = about.size,
                                .conflict_address = about.address};
}

void bad_access_blame_free(struct finding *finding, uintptr_t address, uint64_t size,
                           const void *stack)
{
    finding->cause = CAUSE_access_after_ordinary_free;
    finding->conflict_seq = 0;
    finding->conflict_address = address;
    finding->conflict_size = size;
    finding->query_stack = stack;
}
