/* A card's memory over time, for the HTML page: a colour for each site, the card's size, and the
 * request that it refused. */
#pragma once

#include "analysis/devices.h"
#include "common/account/sites.h"

enum {
    CHART_COLOURS = 7 /* layer N has the class site<N>; the last is for all the rest */
};

struct card_chart {
    const struct device_usage *device;
    struct site sites[CHART_COLOURS - 1]; /* with what each held at the peak, or else last */
    size_t site_count;
    bool has_rest;
    /* The paths of all samples, and which layer each is in. */
    struct held_path paths[MOST_PATHS_AT_ONCE];
    uint8_t layers[MOST_PATHS_AT_ONCE];
};

/* False where the chart would be empty. */
bool card_chart_prepare(struct card_chart *chart, const struct device_usage *device);

/* It holds numbers and our own words only. */
void card_chart_put_svg(struct text *out, const struct card_chart *chart);
