/* The HTML report's drawings. They hold numbers and our own words only; colours are classes. */
#pragma once

#include "analysis/pictures.h"
#include "common/base/text.h"

void svg_timeline(struct text *out, const struct timeline *timeline);
void svg_reservation(struct text *out, const struct picture *picture);
