#include "sim/engine_code.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Of a thread's stack: room for its thread-local variables and its outermost calls. */
#define OUTERMOST_BYTES (256 << 10)

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_visitor;

struct words {
    const uintptr_t *first, *end;
};

static bool is_engine(const char *path)
{
    static const char *const prefixes[] = {"libintelocl", "libcommon_clang", "libpocl", "libLLVM",
                                           "libclang-cpp"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(path_base(path), prefixes[i]))
            return true;
    return false;
}

static int has_code_among(struct dl_phdr_info *object, size_t size, void *data)
{
    const struct words *words = data;
    if (!is_engine(object->dlpi_name))
        return false;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const bool is_code = segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
        for (const uintptr_t *word = words->first; is_code && word < words->end; word++)
            if (*word - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
                return true;
    }
    return false;
}

bool engine_code_holds(uintptr_t address)
{
    return dl_iterate_phdr(has_code_among, &(struct words){&address, &address + 1});
}

void engine_code_note_visitor(void)
{
    is_visitor = true;
}

/* Kernels have no tables to unwind by, so this looks through the stack for an address to return to
 * in the engine. A thread of the host's that has been there may still hold stale ones. glibc keeps
 * a thread's descriptor at the top of its stack, for all threads but the first. */
bool engine_code_owns_thread(uintptr_t stack_pointer)
{
    if (is_visitor || syscall(SYS_gettid) == getpid())
        return false;
    const uintptr_t top = pthread_self();
    const uintptr_t bottom = round_up(max_u64(stack_pointer, top - OUTERMOST_BYTES), sizeof top);
    return dl_iterate_phdr(has_code_among, &(struct words){(uintptr_t *)bottom, (uintptr_t *)top});
}
