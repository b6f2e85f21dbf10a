/* Where the calls are not logged, a run's summary still says how many there were, and what they
 * left. These records tell it, in a log that grows only with the logarithm of the calls. */
#pragma once

#include "output/statement.h"

/* After each recorded call, under the state lock. Sets `calls` to 0 if no record is due. */
void progress_take(struct progress *progress);

/* Hold no lock for these two. */
void progress_write(const struct progress *progress);

/* At exit: writes a last one, once every library's destructor has run. */
void progress_write_at_very_end(void);
