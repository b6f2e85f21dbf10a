/* Counts the large calls that have gone to the driver for memory, or with it, and that the accounts
 * have yet to catch up with. While there is one, a card's own count cannot be set against them. */
#pragma once

#include "output/this_process.h"

enum {
    TRANSIT_LEAST = 8 << 20 /* less is lost in what is allowed for the driver's own buffers */
};

static inline void transit_depart(size_t size)
{
    if (size >= TRANSIT_LEAST)
        this_process.departures++;
}

static inline void transit_arrive(size_t size)
{
    if (size >= TRANSIT_LEAST)
        this_process.arrivals++;
}
