/* The changes that the simulator makes to a module before the engine gets it. Those that give false
 * have run out of memory. Any of them may move the module's words. */
#pragma once

#include "sim/spirv.h"

/* Makes `*value` the default of the specialization constant `id`. Its type gives its size. */
void spirv_specialize(struct spirv *spirv, uint32_t id, const void *value);

/* Requires a sub-group size of the kernel whose function this is. */
bool spirv_require_sub_group(struct spirv *spirv, uint32_t function, uint32_t size);

/* Turns a global variable into a pointer to `address`, where the simulator keeps it instead. */
bool spirv_place_variable(struct spirv *spirv, uint32_t variable, const void *address);

/* Where a module's source language is "unknown", says that it is OpenCL C++, as SYCL's mostly do.
 */
void spirv_name_language(struct spirv *spirv);
