/* Finds the owner in a stack. */
#include "common/contract/frames.h"

static bool lies_in(const struct frame *frame, const char *prefix)
{
    return starts_with(path_base(frame->module), prefix);
}

bool frame_is_runtime(const struct frame *frame)
{
    return lies_in(frame, "libsycl") || lies_in(frame, "libur_") || lies_in(frame, "libze_") ||
           lies_in(frame, "libumf") || lies_in(frame, "libzealign_sim");
}

bool frame_is_system(const struct frame *frame)
{
    return lies_in(frame, "libc.so") || lies_in(frame, "ld-") || lies_in(frame, "libpthread") ||
           lies_in(frame, "libdl.so") || lies_in(frame, "libstdc++");
}

const struct frame *frames_owner(const struct frames *frames)
{
    const struct frame *first = frames->items;
    if (frames->count == 0 || !frame_is_runtime(first))
        return frames->count ? first : NULL;

    /* Whatever lies between an adapter and SYCL is the runtime's, under any name. */
    const struct frame *end = first + frames->count;
    const struct frame *frame = first;
    while (frame < end && !lies_in(frame, "libsycl"))
        frame++;
    frame = frame == end ? first : frame;
    while (frame < end && (frame_is_runtime(frame) || frame_is_system(frame)))
        frame++;
    /* Code beyond libc only started the thread, or called exit. */
    return frame == end || frame_is_system(frame - 1) ? first : frame;
}

bool frames_folds(const struct frames *frames, const struct frame *frame)
{
    const struct frame *owner = frames_owner(frames);
    const bool starts_the_thread =
        frame > owner && frame == frames->items + frames->count - 1 && frame_is_system(frame - 1);
    if (frame == owner || frame_is_runtime(owner))
        return frame != owner && (frame_is_system(frame) || starts_the_thread);
    return frame < owner ? frame < owner - 1
                         : frame_is_runtime(frame) || frame_is_system(frame) || starts_the_thread;
}

bool frame_is_in_header(const struct frame *frame)
{
    return strstr(frame->file, "/include/sycl/") || strstr(frame->file, "/include/c++/");
}

const struct frame *frames_own_place(const struct frames *frames)
{
    const struct frame *owner = frames_owner(frames);
    for (const struct frame *frame = owner; frame && frame < frames->items + frames->count &&
                                            strcmp(frame->module, owner->module) == 0;
         frame++)
        if (!frame_is_in_header(frame))
            return frame;
    return owner;
}

bool frame_is_python(const struct frame *frame)
{
    return lies_in(frame, "libpython") || lies_in(frame, "python");
}

bool frame_is_openmp(const struct frame *frame)
{
    return lies_in(frame, "libomptarget") || lies_in(frame, "libiomp5") ||
           lies_in(frame, "libomp.so");
}

struct frames frames_from_maker(const struct frames *frames)
{
    if (frames->count == 0)
        return *frames;
    const size_t owner = (size_t)(frames_owner(frames) - frames->items);
    size_t first = owner;
    while (first < frames->count && frame_is_openmp(&frames->items[first]))
        first++;
    if (first == frames->count || frame_is_system(&frames->items[first]))
        first = owner;
    return (struct frames){frames->count - first, frames->items + first};
}
