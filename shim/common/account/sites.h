/* Chooses the site of each call path: its first frame that is no allocator's. The library does so
 * with what names it has, and the tool again with files and lines. */
#pragma once

#include "common/account/holders.h"

enum {
    MOST_PATHS_AT_ONCE = 128
};

struct site {
    struct frames stack; /* from the site's own frame on; none ends a list */
    struct amount held;
    enum source source;
    bool is_growing;
    bool is_allocator; /* which stands for those of its callers that are not listed */
    bool is_under_python;
    const struct frame *script; /* the user's line of Python; NULL if none is known */
};

struct site_choice {
    const struct held_path *paths;
    size_t count;
    struct frames request;
    bool lists_only_growing; /* for sites_largest; set it after sites_choose */
    /* Indexes of frames: each path's site, and the end of those that could be. The request is last.
     */
    uint8_t at[MOST_PATHS_AT_ONCE + 1], end[MOST_PATHS_AT_ONCE + 1];
    bool is_allocator[MOST_PATHS_AT_ONCE + 1];
};

/* Looks at up to `most` paths, which must outlive the choice. `request` is NULL, or the whole stack
 * of a call that is to get a site too. */
void sites_choose(struct site_choice *choice, const struct held_path *paths, size_t most,
                  const struct frames *request);

/* The site of one path, with no amount. At `choice->count` is the request's, which may be none. */
struct site sites_of_path(const struct site_choice *choice, size_t index);

/* Fills zeroed `largest` with the sites that hold most, largest first. */
void sites_largest(const struct site_choice *choice, struct site *largest, size_t count);

/* False also for the glue that Cython or pybind11 has generated. */
bool site_has_name(const struct site *site);

bool sites_are_one(const struct site *a, const struct site *b);
