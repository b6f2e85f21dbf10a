/* A card, and the sites that hold its memory, in words. */
#pragma once

#include "common/account/sites.h"

/* "card 1 (Arc Pro B60)", or "tile 0 of card 1 (Max 1550)" where `position` is a sub-device's. */
void card_put(struct text *text, const char *number, const char *position, const char *name);

/* "load_weights at model.cpp:41" */
void site_put_native(struct text *text, const struct site *site); /* without Python's line */
void site_put(struct text *text, const struct site *site);

/* One of `count` lines whose columns agree, as "6.1 GiB in 4 objects, growing  load at a.cpp:41".
 */
void sites_put_line(struct text *text, const struct site *sites, size_t count, size_t index);

/* A sentence that has to go with these sites, or "". */
const char *sites_note(const struct site *sites, size_t count);
