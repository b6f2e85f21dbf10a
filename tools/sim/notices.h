/* What the simulator tells the user on stderr, and tells zealign's library if that is loaded. */
#pragma once

#include <stdbool.h>

struct routine;

/* If the library is missing from a process of `zealign run`, this leaves word of that. */
void notices_start(void);

/* The library's id for the caller's stack, or NULL. Do not hold the lock. */
const void *notice_free(void);

/* The rest want the lock held. The library hears of every launch, and the user once for each
 * kernel, or once in all where the engine is missing. */
void notice_skipped_kernel(struct routine *routine, const char *reason);
void notice_bad_access(const struct routine *routine, const void *address, bool is_write);
void notice_cut_sub_groups(struct routine *routine);

/* This tells only the user, once for each kernel. */
void notice_slow_kernel(struct routine *routine, int seconds);

/* `what` is, for example, "a copy". */
void notice_bad_transfer(const char *what, const void *address, bool is_write);
