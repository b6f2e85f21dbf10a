/* What a person reads on stderr. */
#pragma once

#include "common/ledger/step.h"
#include "output/worded_finding.h"

/* One line, after "zealign: ", with any control codes in it made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);

/* What a process is told only once. */
enum notice {
    NOTICE_DEEP_BINDING,
    NOTICE_TOO_MANY_LOADERS,
    NOTICE_LEDGER_IS_INCOMPLETE,
    NOTICE_FIT_ACTS_AS_GROW,
    NOTICE_SIZES_ARE_REWRITTEN,
    NOTICE_REFUSALS_ARE_AVERTED,
    NOTICE_RANGE_IS_REPAIRED
};

/* True the first time. */
bool console_takes_notice(enum notice notice);

void console_write(const struct text *text);

NOINLINE void console_call(const struct step *step);

/* Hold the output lock for these two. The first counts the finding against its rule's allowance. */
bool console_has_room(enum rule_id rule, const char *test);
void console_finding(const struct worded_finding *worded);

/* At exit: names the errors and warnings again, if many calls have followed them. */
void console_recall_findings(uint64_t last_seq);
