/* A call stack with names, innermost first, and whose code it shows. */
#pragma once

#include "common/base/text.h"

/* Strings are never NULL, and are empty where unknown. */
struct frame {
    const char *module; /* a path */
    const char *build_id;
    uint64_t offset; /* of the return address */
    const char *function;
    const char *file;
    uint64_t line;
};

/* Python's frames follow the native ones. They have this module, a file, a line and a function. */
#define SCRIPT_MODULE "<python>"

struct frames {
    size_t count;
    struct frame *items;
};

/* The first frame of the module that made the call, past the SYCL, UR and Level Zero runtimes; or
 * the runtime's own, where no other code was involved. NULL for an empty stack. */
const struct frame *frames_owner(const struct frames *frames);

/* Whether it is one of Python's frames; those of a stack; and the rest. */
bool frame_is_script(const struct frame *frame);
struct frames frames_of_script(const struct frames *frames);
struct frames frames_native(const struct frames *frames);

/* Whether a Python frame's file is of a package, of the standard library, or a package's launcher.
 */
bool frame_is_installed(const struct frame *frame);

/* Python has names such as "<string>" for code that it has generated, or that was typed in. */
bool frame_lacks_file(const struct frame *frame);

/* The first Python frame that is not installed, and that has a file if any such does; or else the
 * innermost. NULL if there is none. */
const struct frame *frames_user_line(const struct frames *frames);

/* Of SYCL or the C++ library. */
bool frame_is_in_header(const struct frame *frame);

/* The owner's frame to show: its first that is not in such a header. */
const struct frame *frames_own_place(const struct frames *frames);

/* Of SYCL, Unified Runtime, UMF, Level Zero or the simulator. */
bool frame_is_runtime(const struct frame *frame);

/* Of libc, the dynamic linker or the C++ library; of Python's interpreter or its code; of OpenMP's
 * runtime. */
bool frame_is_system(const struct frame *frame);
bool frame_is_python(const struct frame *frame);
bool frame_is_openmp(const struct frame *frame);

/* A stack's call path, the part that says who wants memory: from its owner on, and past OpenMP's
 * runtime. */
struct frames frames_call_path(const struct frames *frames);

/* A stack in any form, for which `module_at` gives the path of each frame's module. */
struct frame_modules {
    const void *frames;
    size_t count;
    const char *(*module_at)(const void *frames, size_t index);
};

/* The index at which frames_call_path would start. */
size_t frames_call_path_start(const struct frame_modules *stack);

/* Whether a frame is left out where the stack is shown: those of libc, and of the runtimes apart
 * from the one by which the owner entered. Of a runtime's own call, only libc's are.
 * Python's frames are all left out. */
bool frames_folds(const struct frames *frames, const struct frame *frame);
