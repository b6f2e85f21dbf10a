/* Where this process's CPython keeps what a stack needs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets, by the structure that they are in. */
struct python_layout {
    uint16_t minor; /* of the version */
    uint16_t state_frame;
    uint16_t c_frame_frame; /* in 3.11 and 3.12, the thread's state leads to a C frame first */
    uint16_t frame_previous, frame_code, frame_instruction, frame_owner;
    uint16_t code_file, code_name, code_first_line, code_lines, code_instructions;
    uint16_t frame_copy, code_copies; /* from 3.14, free threads run copies of the instructions */
    uint16_t object_type, bytes_size, bytes_data;
    uint16_t text_state, text_length, text_ascii_data, text_wide_data;
    uint16_t text_kind_shift; /* in its state */
};

/* False unless the program was linked to a CPython that is known, from 3.9 on. */
bool python_layout_find(struct python_layout *layout);

/* These are NULL without Python. The functions take no lock, and need no GIL. */
extern void *python_thread_state(void) __asm__("PyGILState_GetThisThreadState")
    __attribute__((weak));
extern int python_is_running(void) __asm__("Py_IsInitialized") __attribute__((weak));
extern const char python_code_type[] __asm__("PyCode_Type") __attribute__((weak));
extern const char python_text_type[] __asm__("PyUnicode_Type") __attribute__((weak));
extern const char python_bytes_type[] __asm__("PyBytes_Type") __attribute__((weak));
