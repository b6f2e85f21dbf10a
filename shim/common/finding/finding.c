/* The names under which a finding's parts are logged. */
#include "common/finding/finding.h"

#define DESCRIBE(name, kind) {FIELD_##name, NUMBER_##kind},
const struct finding_number finding_numbers[FINDING_NUMBER_COUNT] = {FINDING_NUMBERS(DESCRIBE)};

#define NAME(id, text) #id,
const char *const cause_names[CAUSE_COUNT] = {"none", CAUSES(NAME)};
const char *const advice_names[ADVICE_COUNT] = {"none", ADVICES(NAME)};
