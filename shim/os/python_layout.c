/* The offsets are those of CPython's headers, for 64 bits. From 3.13 it publishes them itself. */
#include "os/python_layout.h"
#include "common/base/text.h"

#include <stddef.h>

enum {
    FIRST_FIXED = 9,
    FIRST_PUBLISHED = 13,
    RELEASE_CANDIDATE = 0xc, /* layouts change until then */
    LARGEST_OFFSET = 1024
};

extern const unsigned long python_version __asm__("Py_Version") __attribute__((weak));
extern const uint64_t python_runtime[] __asm__("_PyRuntime") __attribute__((weak));
/* Py_Version came with 3.11. These came with 3.9 and 3.10. */
extern const char new_in_3_9[] __asm__("PyFrame_GetCode") __attribute__((weak));
extern const char new_in_3_10[] __asm__("Py_NewRef") __attribute__((weak));
/* Before 3.13, only a debugging build whose objects have a longer head exports this. */
extern const char traces_references[] __asm__("_Py_ForgetReference") __attribute__((weak));

/* clang-format off */
#define FIXED_OBJECTS .object_type = 8, .bytes_size = 16, .bytes_data = 32, .text_state = 32, \
    .text_length = 16, .text_kind_shift = 2

static const struct python_layout fixed[] = {
    {.minor = 9, .state_frame = 24,
     .frame_previous = 24, .frame_code = 32, .frame_instruction = 104,
     .code_file = 104, .code_name = 112, .code_first_line = 40, .code_lines = 120,
     FIXED_OBJECTS, .text_ascii_data = 48, .text_wide_data = 72},
    {.minor = 10, .state_frame = 24,
     .frame_previous = 24, .frame_code = 32, .frame_instruction = 96,
     .code_file = 104, .code_name = 112, .code_first_line = 40, .code_lines = 120,
     FIXED_OBJECTS, .text_ascii_data = 48, .text_wide_data = 72},
    {.minor = 11, .state_frame = 56, .c_frame_frame = 8,
     .frame_previous = 48, .frame_code = 32, .frame_instruction = 56, .frame_owner = 69,
     .code_file = 112, .code_name = 120, .code_first_line = 72, .code_lines = 136,
     .code_instructions = 184, FIXED_OBJECTS, .text_ascii_data = 48, .text_wide_data = 72},
    {.minor = 12, .state_frame = 56, .c_frame_frame = 0,
     .frame_previous = 8, .frame_code = 0, .frame_instruction = 56, .frame_owner = 70,
     .code_file = 112, .code_name = 120, .code_first_line = 68, .code_lines = 136,
     .code_instructions = 192, FIXED_OBJECTS, .text_ascii_data = 40, .text_wide_data = 56},
};

/* Each member, and where it is in the _Py_DebugOffsets of 3.13, 3.14 and 3.15; 0 if it is not. */
#define PUBLISHED(member, ...) {offsetof(struct python_layout, member), {__VA_ARGS__}}
static const struct {
    uint16_t member, place[3];
} published[] = {
    PUBLISHED(state_frame,       184, 208, 208),
    PUBLISHED(frame_previous,    232, 256, 320),
    PUBLISHED(frame_code,        240, 264, 328),
    PUBLISHED(frame_instruction, 248, 272, 336),
    PUBLISHED(frame_owner,       264, 288, 352),
    PUBLISHED(frame_copy,        0,   304, 368),
    PUBLISHED(code_file,         280, 320, 384),
    PUBLISHED(code_name,         288, 328, 392),
    PUBLISHED(code_lines,        304, 344, 408),
    PUBLISHED(code_first_line,   312, 352, 416),
    PUBLISHED(code_instructions, 344, 384, 448),
    PUBLISHED(code_copies,       0,   392, 456),
    PUBLISHED(object_type,       360, 408, 472),
    PUBLISHED(bytes_size,        520, 600, 696),
    PUBLISHED(bytes_data,        528, 608, 704),
    PUBLISHED(text_state,        544, 624, 720),
    PUBLISHED(text_length,       552, 632, 728),
    PUBLISHED(text_ascii_data,   560, 640, 736),
};
/* clang-format on */

/* The table starts with a word of magic, the version, and whether threads are free. */
static bool read_published(unsigned minor, struct python_layout *layout)
{
    const size_t column = minor - FIRST_PUBLISHED;
    if (column >= COUNT_OF(published->place) || !python_runtime ||
        memcmp(python_runtime, "xdebugpy", sizeof *python_runtime) != 0)
        return false;
    *layout = (struct python_layout){.minor = (uint16_t)minor};
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        const size_t place = published[i].place[column];
        const uint64_t offset = place ? python_runtime[place / sizeof *python_runtime] : 0;
        if (offset > LARGEST_OFFSET)
            return false;
        memcpy((char *)layout + published[i].member, &(uint16_t){(uint16_t)offset},
               sizeof(uint16_t));
    }
    const bool has_free_threads = python_runtime[2] != 0;
    layout->text_kind_shift = has_free_threads && minor >= 14 ? 8 : 2;
    layout->text_wide_data = layout->text_ascii_data + 2 * sizeof(void *);
    return true;
}

static unsigned find_minor_version(void)
{
    if (!&python_version)
        return new_in_3_10 ? 10 : new_in_3_9 ? 9 : 0;
    const bool is_known =
        python_version >> 24 == 3 && (python_version >> 4 & 15) >= RELEASE_CANDIDATE;
    return is_known ? python_version >> 16 & 255 : 0;
}

bool python_layout_find(struct python_layout *layout)
{
    if (!python_thread_state || !python_is_running || !python_code_type)
        return false;
    const unsigned minor = find_minor_version();
    if (minor >= FIRST_PUBLISHED)
        return read_published(minor, layout);
    if (minor < FIRST_FIXED || traces_references)
        return false;
    *layout = fixed[minor - FIRST_FIXED];
    return true;
}
