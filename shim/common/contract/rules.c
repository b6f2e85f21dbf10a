/* The table of rules, and its look-ups. */
#include "common/contract/rules.h"

#define ROW(id, name, severity, summary) [RULE_##id] = {name, SEVERITY_##severity, summary},
const struct rule rules[RULE_COUNT] = {RULES(ROW)};

const char *const severity_names[SEVERITY_COUNT] = {
    [SEVERITY_NOTE] = "note", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};

enum rule_id rule_named(const char *name)
{
    enum rule_id id = 0;
    while (id < RULE_COUNT && strcmp(rules[id].name, name) != 0)
        id++;
    return id;
}

const char *rule_family(const char *name)
{
    const enum rule_id rule = rule_named(name);
    return rule == RULE_ONE_BYTE_QUERY || rule == RULE_WRONG_SIZE_QUERY ||
                   rule == RULE_UNALIGNED_SIZE || rule == RULE_UNALIGNED_ADDRESS
               ? RULE_FAMILY
               : name;
}
