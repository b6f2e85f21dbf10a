/* How the simulator tells a run that a pass is not shown. */
#pragma once

/* Begins the `reason` of a `kernel` record whose kernel was not skipped, but ran in doubt. */
#define DOUBTFUL_PREFIX "it may have run wrongly: "

/* Ends the name of a link in a run's index, which a process leaves if it starts the simulator
 * without the library. The link holds the name of the program, and leads nowhere. */
#define UNWATCHED_SUFFIX "-unwatched"
