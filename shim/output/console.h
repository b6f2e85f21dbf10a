/* What a person reads on stderr. */
#pragma once

#include "finding.h"

/* One line, after "zealign: ", with any control codes in it made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);
void console_write(const struct text *text);

void console_call(const struct call *call);
void console_finding(const struct finding *finding, bool has_log);

/* Speaks for the first rewritten call only. */
void console_announce_fix(const struct call *call, enum fix_mode mode);
