/* The HTML report's drawings. They hold numbers and our own words only; colours are classes. */
#pragma once

#include "analysis/devices.h"
#include "analysis/pictures.h"
#include "common/base/text.h"

/* A device's memory over time, stacked by the holders of its last sample, against its size. */
void svg_device(struct text *out, const struct device_usage *device);
void svg_timeline(struct text *out, const struct timeline *timeline);
void svg_reservation(struct text *out, const struct picture *picture);
