/* What a person reads on stderr. */
#pragma once

#include "common/ledger/step.h"
#include "output/worded_finding.h"

#include <stdatomic.h>

/* One line, after "zealign: ", with any control codes in it made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);
#define CONSOLE_SAY_ONCE(...)                                                                      \
    do {                                                                                           \
        static atomic_bool told;                                                                   \
        if (!told && !atomic_exchange(&told, true))                                                \
            console_say(__VA_ARGS__);                                                              \
    } while (0)
void console_write(const struct text *text);

COLD void console_call(const struct step *step);

/* Hold the output lock for these two. The first counts the finding against its rule's allowance. */
bool console_has_room(enum rule_id rule, const char *test);
void console_finding(const struct worded_finding *worded);

/* At exit: names the errors and warnings again, if many calls have followed them. */
void console_recall_findings(uint64_t last_seq);
