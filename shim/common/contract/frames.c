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

bool frame_is_script(const struct frame *frame)
{
    return strcmp(frame->module, SCRIPT_MODULE) == 0;
}

struct frames frames_native(const struct frames *frames)
{
    size_t count = frames->count;
    while (count && frame_is_script(&frames->items[count - 1]))
        count--;
    return (struct frames){count, frames->items};
}

struct frames frames_of_script(const struct frames *frames)
{
    const size_t first = frames_native(frames).count;
    return first < frames->count ? (struct frames){frames->count - first, frames->items + first}
                                 : (struct frames){0};
}

bool frame_is_installed(const struct frame *frame)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/", "/lib/python3.",
                                          "/lib/python3/", "/lib64/python3."};
    const char *file = frame->file;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    const char *name = path_base(file);
    const bool is_in_bin =
        (size_t)(name - file) >= strlen("/bin/") && starts_with(name - strlen("/bin/"), "/bin/");
    return starts_with(file, "<frozen ") || (is_in_bin && !strstr(name, ".py"));
}

bool frame_lacks_file(const struct frame *frame)
{
    return *frame->file == '<' || !*frame->file;
}

const struct frame *frames_user_line(const struct frames *frames)
{
    const struct frames script = frames_of_script(frames);
    const struct frame *fileless = NULL;
    for (const struct frame *frame = script.items; frame && frame < script.items + script.count;
         frame++) {
        if (frame_is_installed(frame))
            continue;
        if (!frame_lacks_file(frame))
            return frame;
        fileless = fileless ? fileless : frame;
    }
    return fileless ? fileless : script.items;
}

static const char *module_of_item(const void *items, size_t index)
{
    return ((const struct frame *)items)[index].module;
}

static struct frame_modules modules_of(const struct frames *frames)
{
    return (struct frame_modules){frames->items, frames_native(frames).count, module_of_item};
}

static bool is_at(const struct frame_modules *stack, size_t index,
                  bool (*is_kind)(const struct frame *))
{
    return index < stack->count &&
           is_kind(&(struct frame){.module = stack->module_at(stack->frames, index)});
}

static bool is_sycl(const struct frame *frame)
{
    return lies_in(frame, "libsycl");
}

static bool is_runtime_or_system(const struct frame *frame)
{
    return frame_is_runtime(frame) || frame_is_system(frame);
}

static size_t find_owner(const struct frame_modules *stack)
{
    if (!is_at(stack, 0, frame_is_runtime))
        return 0;

    /* Whatever lies between an adapter and SYCL is the runtime's, under any name. */
    size_t index = 0;
    while (index < stack->count && !is_at(stack, index, is_sycl))
        index++;
    index = index == stack->count ? 0 : index;
    while (is_at(stack, index, is_runtime_or_system))
        index++;
    /* Code beyond libc only started the thread, or called exit. */
    return index == stack->count || is_at(stack, index - 1, frame_is_system) ? 0 : index;
}

const struct frame *frames_owner(const struct frames *frames)
{
    const struct frame_modules stack = modules_of(frames);
    return frames->count ? frames->items + find_owner(&stack) : NULL;
}

bool frames_folds(const struct frames *frames, const struct frame *frame)
{
    const struct frame *owner = frames_owner(frames);
    if (frame_is_script(frame))
        return true;
    const bool starts_the_thread = frame > owner &&
                                   frame + 1 == frames->items + frames_native(frames).count &&
                                   frame_is_system(frame - 1);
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
    return lies_in(frame, "libpython") || lies_in(frame, "python") || frame_is_script(frame);
}

bool frame_is_openmp(const struct frame *frame)
{
    return lies_in(frame, "libomptarget") || lies_in(frame, "libiomp5") ||
           lies_in(frame, "libomp.so");
}

size_t frames_call_path_start(const struct frame_modules *stack)
{
    const size_t owner = find_owner(stack);
    size_t first = owner;
    while (is_at(stack, first, frame_is_openmp))
        first++;
    return first == stack->count || is_at(stack, first, frame_is_system) ? owner : first;
}

struct frames frames_call_path(const struct frames *frames)
{
    if (frames->count == 0)
        return *frames;
    const struct frame_modules stack = modules_of(frames);
    const size_t first = frames_call_path_start(&stack);
    return (struct frames){frames->count - first, frames->items + first};
}
