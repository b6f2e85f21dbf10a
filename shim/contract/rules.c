#include "contract/rules.h"

#include <string.h>

const struct rule rules[RULE_COUNT] = {
#define X(id, name, severity, summary) {name, SEVERITY_##severity, summary},
    RULES(X)
#undef X
};

const char *const severity_names[SEVERITY_COUNT] = {"note", "warning", "error"};

const struct rule *rule_named(const char *name)
{
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}
