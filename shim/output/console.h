/* What a person reads on stderr. */
#pragma once

#include "common/core/call.h"
#include "output/output_lock.h"

/* One line, after "zealign: ", with any control codes in it made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);
void console_write(const struct text *text);

COLD void console_call(const struct call *call);

/* Hold the output lock for these two. The first counts the finding against its rule's allowance. */
bool console_has_room(enum rule_id rule, const char *test, bool has_log);
/* Under `zealign run`, which gives the whole finding at the end, it `is_brief`. */
void console_finding(const struct worded_finding *worded, bool has_log, bool is_brief);

/* At exit: names the errors and warnings again, if many calls have followed them. */
void console_recall_findings(uint64_t last_seq);

/* Each speaks for the first such call only. */
COLD void console_announce_repair(const struct call *call);
void console_announce_fix(const struct call *call, enum fix_mode mode);
