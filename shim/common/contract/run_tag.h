/* How `zealign run` reaches a process whose environment has been cut down to LD_PRELOAD, as lit
 * does.
 *
 * LD_PRELOAD can outlive the run, in a daemon or in a job on another node, so it has to name the
 * installed library and nothing temporary. The run's number and its fix mode are therefore spelt, a
 * bit at a time, in parts of the path that change nothing: /opt/lib/.//././//./libzealign.so. The
 * number leads to a file with the run's other settings, for as long as the run lasts. */
#pragma once

#include "common/base/text.h"

#define RUN_NUMBER_BITS 21
#define RUN_FILE_PLACES 2

struct run_tag {
    unsigned number;
    unsigned fix; /* an enum fix_mode */
};

/* Appends the absolute path of a library, with the tag before its file name. */
void run_tag_put(struct text *text, const char *library, struct run_tag tag);

/* False if the path has no tag. */
bool run_tag_read(const char *library, struct run_tag *tag);

/* A path that the run's settings file may have, for each `place` below RUN_FILE_PLACES. Anyone can
 * make such a file once the run has ended, so only the user's own counts. */
struct label run_tag_file(struct run_tag tag, size_t place);
