/* Sends the calls that the fix has planned as several calls to the driver. */
#pragma once

#include "common/core/core.h"
#include "live/loader.h"

/* For a step whose plan is `by_pieces`. Hold no lock. */
COLD ze_result_t pieces_send(const struct loader *loader, struct step *step);
