/* fork runs the earliest handler last, and the state lock must be the last that it takes, since a
 * thread may call us while it holds any other. So our handlers are registered first of all. */
#pragma once

/* What pthread_atfork calls. */
#define REGISTER_ATFORK "__register_atfork"
typedef int atfork_function(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                            void *module);

/* Registers them, unless that has been done, and returns the next REGISTER_ATFORK. It may be called
 * before any constructor. `in_child` must unlock the state. It runs while other libraries still
 * hold their locks, so it may call no function that a host could have wrapped, such as close. */
atfork_function *atfork_guard_state(void (*in_child)(void));
