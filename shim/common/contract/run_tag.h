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
#define RUN_KEY_BITS 40
#define RUN_FILE_PLACES 2

struct run_tag {
    unsigned number;
    unsigned fix; /* an enum fix_mode */
    /* The file's name. Other users can read the file of a run that root starts, since its workers
     * may become them, so there the name is a secret. Elsewhere it is 0. */
    uint64_t key;
};

/* Appends the absolute path of a library, with the tag before its file name. */
void run_tag_put(struct text *text, const char *library, struct run_tag tag);

/* False if the path has no tag. */
bool run_tag_read(const char *library, struct run_tag *tag);

/* Where the run's settings file may be, for each `place` below RUN_FILE_PLACES. Anyone can make
 * such a folder once the run has ended, so only the user's own counts, or root's. */
struct label run_tag_folder(struct run_tag tag, size_t place);
struct label run_tag_file(struct run_tag tag, size_t place);
