/* The SPIR-V of `kernel void put(global uint *place, uint value) { *place = value; }`. */
#pragma once

#include <stdint.h>

/* clang-format off */
static const uint32_t put_kernel[] = {
    0x07230203, 0x10000, 0, 9, 0,
    2 << 16 | 17, 4, 2 << 16 | 17, 6, 3 << 16 | 14, 2, 2, /* for OpenCL, with 64-bit addresses */
    4 << 16 | 15, 6, 5, 'p' | 'u' << 8 | 't' << 16,       /* the entry point is function 5 */
    2 << 16 | 19, 1, 4 << 16 | 21, 2, 32, 0,              /* void and uint */
    4 << 16 | 32, 3, 5, 2, 5 << 16 | 33, 4, 1, 3, 2,      /* a pointer's and the function's types */
    5 << 16 | 54, 1, 5, 0, 4, 3 << 16 | 55, 3, 6, 3 << 16 | 55, 2, 7,
    2 << 16 | 248, 8, 3 << 16 | 62, 6, 7, 1 << 16 | 253, 1 << 16 | 56};
/* clang-format on */
