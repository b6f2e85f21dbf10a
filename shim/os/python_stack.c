/* A thread's frames cannot change while it is in one of our calls, with one exception: as Python
 * ends, the main thread frees those of daemon threads. So other threads read through the kernel. */
#include "os/python_stack.h"
#include "common/contract/frames.h"
#include "os/guest.h"
#include "os/lasting.h"
#include "os/peek.h"
#include "os/python_layout.h"
#include "os/python_lines.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    DEEPEST = 256,
    LONGEST_FILE = 1000, /* in characters */
    LONGEST_FUNCTION = 200,
    LONGEST_TABLE = 1 << 24,
    MOST_TEXTS = 1 << 15, /* code that is generated can have a new name each time */
    FIRST_SHIM_OWNER = 3, /* from here on, a frame only marks a call from C */
    TAG_BITS = 3          /* of a frame's reference to its code */
};

/* A string's state: its kind, which is the size of a character, and then these. */
enum {
    KIND_BITS = 7,
    IS_COMPACT = 8,
    IS_ASCII = 16
};

struct known_text {
    struct lasting lasting;
    bool is_installed; /* as the name of a file */
    char chars[];
};

struct reader {
    struct python_layout layout;
    struct peek peek;
};

/* A frame whose function and line have not been read yet. */
struct sighting {
    uintptr_t frame, code;
    const struct known_text *file;
};

static bool has_type(struct reader *reader, uintptr_t object, const char *type)
{
    return object &&
           peek_word(&reader->peek, object + reader->layout.object_type) == (uintptr_t)type;
}

/* Python keeps a byte of a path that is not UTF-8 as a lone surrogate. */
static char *put_utf8(char *to, uint64_t point)
{
    if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
        *to = (char)point;
        return to + 1;
    }
    const unsigned more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *to++ = (char)(0xff80U >> more | point >> 6 * more);
    for (unsigned i = more; i--;)
        *to++ = (char)(0x80 | (point >> 6 * i & 0x3f));
    return to;
}

COLD static const struct known_text *keep_text(struct peek *peek, uint64_t hash, uintptr_t data,
                                               size_t length, size_t kind, bool is_ascii)
{
    static atomic_uint count;
    struct known_text *text = count < MOST_TEXTS
                                  ? lasting_allocate(sizeof *text + length * (is_ascii ? 1 : 4) + 1)
                                  : NULL;
    if (!text)
        return NULL;
    count++;
    char *end = text->chars;
    for (size_t i = 0; i < length; i++)
        end =
            put_utf8(end, peek_number(peek, data + i * kind, kind) & (is_ascii ? 0x7f : 0x1fffff));
    text->lasting.hash = hash;
    text->is_installed = frame_is_installed(&(struct frame){.file = text->chars});
    return peek->has_failed ? NULL : lasting_add(&text->lasting);
}

/* NULL if it is not a plain string. */
static const struct known_text *read_text(struct reader *reader, uintptr_t object, size_t longest)
{
    const struct python_layout *layout = &reader->layout;
    struct peek *peek = &reader->peek;
    if (!has_type(reader, object, python_text_type))
        return NULL;
    const uint64_t state =
        peek_number(peek, object + layout->text_state, 4) >> layout->text_kind_shift;
    const size_t kind = state & KIND_BITS;
    const size_t length = min_u64(peek_word(peek, object + layout->text_length), longest);
    const uintptr_t data =
        object + (state & IS_ASCII ? layout->text_ascii_data : layout->text_wide_data);
    if (!(state & IS_COMPACT) || (kind != 1 && kind != 2 && kind != 4))
        return NULL;
    const uint64_t hash = peek_hash(peek, hash_number(~kind << 8, length), data, length * kind);
    const struct known_text *text = lasting_find(hash);
    return text || peek->has_failed ? text
                                    : keep_text(peek, hash, data, length, kind, state & IS_ASCII);
}

static uint64_t read_instruction(struct reader *reader, const struct sighting *seen)
{
    const struct python_layout *layout = &reader->layout;
    struct peek *peek = &reader->peek;
    if (layout->minor < 11)
        return peek_number(peek, seen->frame + layout->frame_instruction, 4);
    uintptr_t first = seen->code + layout->code_instructions;
    const uint64_t copy =
        layout->code_copies ? peek_number(peek, seen->frame + layout->frame_copy, 4) : 0;
    if (copy) /* the array starts with its length */
        first = peek_word(peek, peek_word(peek, seen->code + layout->code_copies) +
                                    (copy + 1) * sizeof first);
    return (peek_word(peek, seen->frame + layout->frame_instruction) - first) / 2;
}

static uint64_t read_line(struct reader *reader, const struct sighting *seen)
{
    const struct python_layout *layout = &reader->layout;
    struct peek *peek = &reader->peek;
    const uint64_t first_line = peek_number(peek, seen->code + layout->code_first_line, 4);
    const uintptr_t bytes = peek_word(peek, seen->code + layout->code_lines);
    const uint64_t instruction = read_instruction(reader, seen);
    if (!has_type(reader, bytes, python_bytes_type))
        return 0;
    const uintptr_t start = bytes + layout->bytes_data;
    const size_t size = min_u64(peek_word(peek, bytes + layout->bytes_size), LONGEST_TABLE);
    return python_line(
        peek, &(struct line_table){layout->minor, start, start + size, (int64_t)first_line},
        instruction);
}

static struct python_frame name_frame(struct reader *reader, const struct sighting *seen)
{
    const uintptr_t name = peek_word(&reader->peek, seen->code + reader->layout.code_name);
    const uint64_t line = read_line(reader, seen);
    const struct known_text *function = read_text(reader, name, LONGEST_FUNCTION);
    return (struct python_frame){function ? function->chars : "", seen->file->chars, line};
}

/* 0 for a frame that the interpreter has put in for itself, such as the one after an __init__. */
static uintptr_t read_code(struct reader *reader, uintptr_t frame)
{
    const struct python_layout *layout = &reader->layout;
    struct peek *peek = &reader->peek;
    if (layout->frame_owner &&
        peek_number(peek, frame + layout->frame_owner, 1) >= FIRST_SHIM_OWNER)
        return 0;
    const uintptr_t code = peek_word(peek, frame + layout->frame_code) & ~(uintptr_t)TAG_BITS;
    const bool has_source = has_type(reader, code, python_code_type) &&
                            peek_number(peek, code + layout->code_first_line, 4);
    return has_source ? code : 0;
}

static uintptr_t innermost_frame(struct reader *reader, uintptr_t state)
{
    const struct python_layout *layout = &reader->layout;
    const uintptr_t first = peek_word(&reader->peek, state + layout->state_frame);
    const bool is_c_frame = first && (layout->minor == 11 || layout->minor == 12);
    return is_c_frame ? peek_word(&reader->peek, first + layout->c_frame_frame) : first;
}

static size_t walk(struct reader *reader, uintptr_t state, struct python_frame *frames, size_t most)
{
    size_t count = 0;
    bool has_met_user = false;
    struct sighting seen = {0};
    struct sighting entry = {0}; /* the outermost installed frame so far, past the innermost */
    uintptr_t file = 0;
    uintptr_t next = innermost_frame(reader, state);
    for (size_t depth = 0; next && count < most && depth < DEEPEST; depth++) {
        seen.frame = next;
        next = peek_word(&reader->peek, seen.frame + reader->layout.frame_previous);
        if (!(seen.code = read_code(reader, seen.frame)))
            continue;
        const uintptr_t last_file = file;
        file = peek_word(&reader->peek, seen.code + reader->layout.code_file);
        if (file != last_file)
            seen.file = read_text(reader, file, LONGEST_FILE);
        if (!seen.file)
            continue;
        if (seen.file->is_installed && count) {
            entry = seen;
            continue;
        }
        if (!has_met_user && entry.frame)
            frames[count++] = name_frame(reader, &entry);
        has_met_user |= !seen.file->is_installed;
        frames[count++] = name_frame(reader, &seen);
    }
    return count;
}

static bool is_main_thread(void)
{
    static THREAD_LOCAL bool has_asked, is_main;
    if (!has_asked)
        is_main = syscall(SYS_gettid) == syscall(SYS_getpid);
    has_asked = true;
    return is_main;
}

NOINLINE static size_t read_stack(struct python_frame *frames, size_t most)
{
    /* Until a frame with its line has borne the layout out, no address is taken on trust. */
    static atomic_bool is_layout_proven;
    KEEP_ERRNO;
    struct reader reader;
    if (!python_layout_find(&reader.layout) || !python_is_running())
        return 0;
    const uintptr_t state = (uintptr_t)python_thread_state();
    if (!state)
        return 0;
    peek_begin(&reader.peek, !is_main_thread()  ? PEEK_BY_KERNEL
                             : is_layout_proven ? PEEK_DIRECTLY
                                                : PEEK_AFTER_PROOF);
    const size_t count = walk(&reader, state, frames, most);
    if (reader.peek.has_failed || !python_is_running())
        return 0;
    if (count && frames->line && !is_layout_proven)
        is_layout_proven = true;
    return count;
}

size_t python_stack(struct python_frame *frames, size_t most)
{
    return python_thread_state ? read_stack(frames, most) : 0;
}
