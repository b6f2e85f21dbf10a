/* The library's walker by itself, as libwalk.so. It needs only libc, so it can be built for another
 * architecture, and against another glibc. */
#pragma once

#include "common/contract/frames.h"

enum {
    WALK_MOST = 128
};

EXPORT size_t walk_callers(const void **callers, size_t most);

/* The call path, as a traced allocation takes it. */
EXPORT const struct frames *walk_call_path(void);

/* Reads the rule for an address afresh. Gives whether there is one. */
EXPORT bool walk_has_rule(const void *address);

/* Python's frames, as a traced allocation takes them: lines of "FILE:LINE:FUNCTION". The text is
 * the thread's until its next call, in up to 16 threads. */
EXPORT const char *walk_python(void);

/* Takes the call path so many times. Gives how many the last one had. */
EXPORT size_t walk_repeatedly(size_t times);

/* As walk_python, while the page of this address is unmapped. */
EXPORT const char *walk_python_without(uintptr_t address);

/* From now on, the process is killed if this thread calls process_vm_readv. */
EXPORT bool walk_forbid_copies(void);

EXPORT bool walk_finds_module(const char *prefix);

/* Whether the walker and glibc's backtrace give the same frames here. If not, it prints both. */
EXPORT bool walk_equals_glibc(void);
