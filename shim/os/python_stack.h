/* The calling thread's Python frames, read from the interpreter's own structures. This never takes
 * the GIL or runs Python code, and the thread need not hold the GIL. Like a native walk it takes no
 * lock, calls no malloc, is no cancellation point and keeps errno. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Its strings are good for ever, and equal ones are the same string. */
struct python_frame {
    const char *function, *file;
    uint64_t line;
};

/* Innermost first. Of installed code it gives only the innermost frame and the one that the user's
 * code called; then the user's own. There are none without a known CPython, or while that ends.
 * `most` is at least 3. */
size_t python_stack(struct python_frame *frames, size_t most);
