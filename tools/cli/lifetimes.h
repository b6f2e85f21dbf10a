/* A process that is killed leaves no record of when that was, and a steady server writes none
 * before. So while the command runs, a thread dates each link in the run's index by the last time
 * at which its log was still locked. */
#pragma once

/* `index` must last until lifetimes_stop. If no thread can be started, the links stay as they are.
 */
void lifetimes_start(const char *index);
void lifetimes_stop(void);
