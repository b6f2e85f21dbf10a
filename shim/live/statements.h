/* Logs how full each account is, from time to time. A statement is taken under the state lock, and
 * written once that has been let go. */
#pragma once

#include "output/statement.h"

/* Hold the state lock for these two. Each gives a list, which is mostly empty. */

/* After the account, which may be NULL, has changed. */
struct statement *statements_take(struct account *account);

/* After a call that may have changed any of them. */
NOINLINE struct statement *statements_take_all(void);

/* Hold no lock for the rest. */

COLD void statements_write_list(struct statement *list);

/* Writes the list, and frees it. */
static inline void statements_write(struct statement *list)
{
    if (list)
        statements_write_list(list);
}

/* At exit: writes a last one for each card and for the host, and returns the process's totals. */
struct totals statements_write_last(void);
