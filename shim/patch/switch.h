/* Intel's driver has a debug key, AlignLocalMemoryVaTo2MB=0, that makes it take any multiple of its
 * small page, at any such address. It reads its keys once, by getenv, as it is loaded: first
 * NEOReadDebugKeys, then each debug key if that is on, and then its release variables.
 *
 * The fit fix throws this switch by answering those calls. The environment stays as it is, so no
 * child, OpenCL driver or other library sees anything. */
#pragma once

#include "common/driver/facts.h"

#define DEBUG_KEYS_VARIABLE "NEOReadDebugKeys"

typedef char *getenv_function(const char *name);

/* The driver asks for DEBUG_KEYS_VARIABLE. Returns the answer. If `is_wanted`, and nothing stands
 * in the way, `*is_reading` is set: this thread's next names are then to go to switch_answer.
 * Unless `calls_are_seen` by the wrappers, nothing could undo the switch's side effects. */
char *switch_begin(getenv_function *environment, bool is_wanted, bool calls_are_seen,
                   bool *is_reading);

/* Gives the driver the switch, and hides each other debug key that the user has not enabled. Clears
 * `*is_reading` once the debug keys are over. */
char *switch_answer(getenv_function *environment, const char *name, bool *is_reading);

/* Whether a driver in this process has read the switch. That cannot be undone. */
bool switch_was_given(void);

/* For one device. `has_lost_large_page` is what it has shown when asked. */
enum switch_state switch_state_of(const struct driver *driver, bool is_wanted,
                                  bool has_lost_large_page);

/* Under the switch, a large ordinary allocation keeps its 2 MiB address only if it asks for that.
 * But the driver then never reuses the addresses: it slows down, and in the end has none left. So
 * only the first ones are given the alignment, which are a program's weights and pools. */
bool switch_restores_alignment(void);

/* The alignment that puts an ordinary device allocation where the driver as released does. */
size_t switch_alignment(const struct device_facts *device, size_t size, size_t alignment);

/* An allocation has passed with a larger alignment than its caller's. */
void switch_count_restored(size_t size);
