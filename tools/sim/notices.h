/* What the simulator tells the user on stderr, and tells zealign's library if that is loaded. */
#pragma once

#include "common/base/macros.h"

#include <stdbool.h>

struct routine;

void notices_start(void);

void sim_say(const char *format, ...) PRINTF_LIKE(1);

/* The rest want the lock held. The library hears of every launch, and the user once for each
 * kernel, or once in all where the engine is missing. */
void notice_skipped_kernel(struct routine *routine, const char *reason);
void notice_bad_access(const struct routine *routine, const void *address, bool is_write);

/* These tell only the user, once for each kernel. */
void notice_cut_sub_groups(struct routine *routine);
void notice_slow_kernel(struct routine *routine, int seconds);

/* `what` is, for example, "a copy". */
void notice_bad_transfer(const char *what, const void *address, bool is_write);
