#include "sim/engine.h"

#include "sim/engine_search.h"
#include "sim/opencl.h"
#include "sim/profile.h"
#include "sim/signals.h"
#include "sim/vigil.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define FORKED "the process was forked from one that had started the engine that runs them"

typedef int32_t find_global_function(void *device, void *program, const char *name, size_t *size,
                                     void **address);

static struct opencl cl;
static void *context, *queue;
static find_global_function *find_global; /* Intel's extension */
static _Atomic(const char *) absence;
static bool is_forked, is_intels;
static char missing_bytes[1024];
static struct text missing;

static void on_fork(void)
{
    is_forked = true;
    if (queue)
        absence = FORKED;
}

/* Runtimes release their kernels late, when the engine's own destructors have run. And Intel's
 * engine waits at exit for any queue that is left, where a kernel may never end: in a forked child,
 * the parent's never does. */
static void on_exit_begun(void)
{
    absence = ENGINE_EXITING;
    if (!is_forked || is_intels)
        cl.ReleaseCommandQueue(queue);
}

void engine_start(void)
{
    if (!profile_runs_kernels)
        absence = "ZEALIGN_SIM_KERNELS is skip";
    pthread_atfork(NULL, NULL, on_fork);
}

const char *engine_absence(void)
{
    return absence;
}

bool engine_is_intels(void)
{
    return is_intels;
}

static bool take(const char *library)
{
    /* Its threads are the parent's, so it would wait for them for ever. */
    if (is_forked && dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) {
        absence = FORKED;
        return true;
    }
    dlerror();
    if (opencl_open(&cl, library)) {
        context = cl.CreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
        queue = context ? cl.CreateCommandQueue(context, cl.device, 0, NULL) : NULL;
    }
    const char *error = dlerror();
    if (!queue && access(library, F_OK) == 0)
        text_printf(&missing, "; %s is of no use (%s)", library,
                    error ? error : "it has no CPU device that takes SPIR-V");
    return queue != NULL;
}

static void open_engine(void)
{
    missing = text_over(missing_bytes, sizeof missing_bytes);
    text_puts(
        &missing,
        "no OpenCL engine for the CPU was found (`pip install intel-opencl-rt` installs one)");
    if (!engine_search(take))
        absence = missing.data;
    if (absence)
        return;
    find_global = AS_FUNCTION(find_global_function *,
                              cl.GetExtensionFunctionAddressForPlatform(
                                  cl.platform, "clGetDeviceGlobalVariablePointerINTEL"));
    char vendor[256] = "";
    cl.GetPlatformInfo(cl.platform, OPENCL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL);
    is_intels = starts_with(vendor, "Intel");
    (void)atexit(on_exit_begun);
}

/* Gives the first line of the build's log that tells of an error. */
static void explain_build(void *program, int32_t error, struct text *failure)
{
    size_t size = 0;
    if (program)
        cl.GetProgramBuildInfo(program, cl.device, OPENCL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1), *rest = log;
    if (log && size)
        cl.GetProgramBuildInfo(program, cl.device, OPENCL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *line;
    do
        line = strsep(&rest, "\n");
    while (line && !strcasestr(line, "error"));
    text_printf(failure, "the engine cannot build its module (%s)",
                line ? line : LABEL("OpenCL error %d", error));
    free(log);
}

static void *keep_if_built(void *program, int32_t error, struct text *failure)
{
    if (error == OPENCL_SUCCESS)
        return program;
    explain_build(program, error, failure);
    if (program)
        cl.ReleaseProgram(program);
    return NULL;
}

/* The program's build flags are meant for a GPU's compiler, so none are passed. */
static void *compile(const struct spirv *part, bool is_whole, struct text *failure)
{
    int32_t error;
    void *program =
        cl.CreateProgramWithIL(context, part->words, part->count * sizeof(uint32_t), &error);
    if (program)
        error = is_whole ? cl.BuildProgram(program, 1, &cl.device, "", NULL, NULL)
                         : cl.CompileProgram(program, 1, &cl.device, "", 0, NULL, NULL, NULL, NULL);
    return keep_if_built(program, error, failure);
}

static void *compile_and_link(const struct spirv *parts, size_t count, struct text *failure)
{
    void **objects = calloc(count, sizeof *objects), *program = NULL;
    uint32_t compiled = 0;
    if (!objects)
        text_puts(failure, "there was no memory to build its module");
    while (objects && compiled < count &&
           (objects[compiled] = compile(&parts[compiled], false, failure)))
        compiled++;
    if (compiled == count) {
        int32_t error;
        program = cl.LinkProgram(context, 1, &cl.device, "", compiled, objects, NULL, NULL, &error);
        program = keep_if_built(program, error, failure);
    }
    while (compiled)
        cl.ReleaseProgram(objects[--compiled]);
    free(objects);
    return program;
}

void *engine_build(const struct spirv *parts, size_t count, struct text *failure)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (absence)
        return NULL;
    struct thread_signals saved;
    struct vigil vigil;
    vigil_begin(&vigil);
    signals_enter_engine(&saved);
    pthread_once(&once, open_engine);
    void *program = NULL;
    if (!absence)
        program =
            count == 1 ? compile(parts, true, failure) : compile_and_link(parts, count, failure);
    signals_leave_engine(&saved);
    vigil_end(&vigil);
    return program;
}

void engine_release(void *program, struct routine *routines)
{
    if (absence)
        return;
    for (const struct routine *routine = routines; routine; routine = routine->next)
        if (routine->built)
            cl.ReleaseKernel(routine->built);
    cl.ReleaseProgram(program);
}

void *engine_find_global(void *program, const char *name)
{
    void *address = NULL;
    size_t size;
    const bool can_ask = program && !absence && find_global;
    return can_ask && find_global(cl.device, program, name, &size, &address) == OPENCL_SUCCESS
               ? address
               : NULL;
}

static int32_t set_argument(const struct routine *routine, uint32_t index, const char *arguments)
{
    const struct parameter *parameter = &routine->parameters[index];
    const char *value = arguments + parameter->offset;
    if (parameter->kind == PARAMETER_VALUE)
        return cl.SetKernelArg(routine->built, index, parameter->size, value);
    uintptr_t word;
    memcpy(&word, value, sizeof word);
    if (parameter->kind == PARAMETER_LOCAL)
        return cl.SetKernelArg(routine->built, index, word ? word : 1, NULL);
    return cl.SetKernelArgSVMPointer(routine->built, index, (void *)word);
}

bool engine_run(void *program, struct routine *routine, const char *arguments,
                const struct grid *grid, struct text *failure)
{
    int32_t error = OPENCL_SUCCESS;
    if (!routine->built)
        routine->built = cl.CreateKernel(program, routine->name, &error);
    for (uint32_t i = 0; i < routine->parameter_count && error == OPENCL_SUCCESS; i++)
        error = set_argument(routine, i, arguments);
    if (error == OPENCL_SUCCESS)
        error = cl.EnqueueNDRangeKernel(queue, routine->built, 3, grid->offset, grid->size,
                                        grid->group_size, 0, NULL, NULL);
    if (error == OPENCL_SUCCESS)
        error = cl.Finish(queue);
    if (error != OPENCL_SUCCESS)
        text_printf(failure, "the engine refused the launch (OpenCL error %d)", error);
    return error == OPENCL_SUCCESS;
}
