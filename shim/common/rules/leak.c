/* Sums up what the ledger still holds. */
#include "common/rules/leak.h"

bool leak_find(const struct ledger *ledger, struct finding *finding)
{
    const struct holdings *held = &ledger->held;
    *finding = (struct finding){.rule = RULE_LEAK,
                                .severity = SEVERITY_NOTE,
                                .cause = CAUSE_still_held,
                                .held_reserved = held->reserved_bytes,
                                .held_physical = held->physical_bytes,
                                .held_maps = held->maps};
    const struct account *largest = NULL;
    INTERVAL_FOR_ALL (const struct account, account, &ledger->accounts.by_key)
        if (account->key.start != ACCOUNT_ADDRESSES &&
            (!largest || account->bytes > largest->bytes))
            largest = account;
    if (largest)
        account_largest_paths(largest, finding->paths, NULL);
    return held->reserved_bytes || held->physical_bytes || held->physicals;
}
