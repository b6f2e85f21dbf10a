/* How to get from a frame to its caller's, as the module's .eh_frame gives it. */
#pragma once

#include "os/modules.h"

/* What a frame's top is counted from. The top is the caller's stack pointer, which DWARF calls the
 * canonical frame address. */
enum frame_base {
    BASE_NONE,      /* its rule is missing, or is not understood */
    BASE_OUTERMOST, /* its rule says that it has no caller */
    BASE_STACK_POINTER,
    BASE_FRAME_POINTER,
    BASE_BEHIND_FRAME_POINTER /* gcc has realigned the stack, and stored the top */
};

/* Where the caller's value of a register is. */
enum saved_at {
    SAVED_IN_PLACE,
    SAVED_FROM_TOP,
    SAVED_FROM_FRAME_POINTER,
    SAVED_NOWHERE,
    SAVED_UNKNOWN
};

struct unwind_rule {
    int32_t top_offset;
    int32_t return_offset; /* of the return address, from the top */
    int32_t frame_pointer_offset;
    uint16_t base;          /* enum frame_base */
    uint16_t frame_pointer; /* enum saved_at */
};

/* For the frame that will go on at this return address. Only the module's own segments are read,
 * whatever its tables say. */
struct unwind_rule unwind_rule_find(const struct module *module, uintptr_t return_address);
