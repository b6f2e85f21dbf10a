/* What the driver does to the maps in the range of a Map, an Unmap or a Set. That is often
 * not what the call says, and differs between releases. */
#pragma once

#include "common/ledger/step.h"

/* Whether this is a Map of a part of an object, all of which may take addresses. */
bool map_may_bind_rest(const struct step *step);

/* Whether this driver takes the whole of a map that an Unmap starts at, however short that is. */
bool unmap_takes_first(const struct step *step);

/* The range in which an Unmap finds its maps. */
struct span unmap_span(const struct step *step);

/* Whether the call is an Unmap of a part of a reservation that holds no map. */
bool unmap_finds_nothing(const struct step *step);

/* Before the view is taken: whether it matters to the maps in a Set's range if the attribute
 * changes. It does not where there are none, or just the one, which the driver maps again as it
 * was. */
bool set_depends_on_access(const struct ledger *ledger, const struct step *step);

/* What a Set that passes does to the first map in its range. */
enum remap {
    REMAP_HARMLESS,
    REMAP_LOSES_HOST_MAP,
    REMAP_DROPS_OFFSET,
    REMAP_STRETCHES /* it over the whole range, whose other maps are lost */
};
enum remap set_remap(const struct step *step);
