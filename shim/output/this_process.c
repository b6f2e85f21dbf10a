/* Forgets a parent's story in its child. */
#include "output/this_process.h"

struct this_process this_process;

/* The trees are not freed: a signal handler may have forked while they were in use. */
void this_process_forget(void)
{
    memset(&this_process, 0, sizeof this_process);
}
