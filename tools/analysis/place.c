#include "analysis/place.h"

const char *place_owner(const struct place *place)
{
    const struct frame *owner = frames_owner(&place->stack);
    return owner ? path_base(owner->module) : "";
}
