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
    INTERVAL_FOR_ALL (const struct account, account, &ledger->accounts.by_key)
        if (account->key.start != ACCOUNT_ADDRESSES)
            account_largest_sites(account, finding->sites, COUNT_OF(finding->sites));
    return held->reservations || held->physicals;
}
