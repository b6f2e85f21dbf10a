/* What the library needs of the kernel and the dynamic linker, in forms that suit a guest. */
#pragma once

#include "common/base/build_id.h"
#include "common/core/frames.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

/* Puts errno back when the scope ends: the host's must outlast what we do. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno
static inline void restore_errno(const int *kept)
{
    errno = *kept;
}

/* Initial-exec: an access neither allocates nor calls into the dynamic linker. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* plain_lookup.c */

/* The symbol by which one copy of this library knows of another. */
#define LIBRARY_MARK "zealign_version"

typedef void *dlsym_function(void *handle, const char *name);

/* The dlsym after ours: another preload's, or libc's. Safe before any constructor has run. */
dlsym_function *lookup_next_dlsym(void);

/* libc's own answer, with this library as the caller. A failure is left in dlerror. */
void *lookup_plain(void *handle, const char *name);

/* The same, leaving no failure behind. */
void *lookup_quietly(void *handle, const char *name);

/* A handle on a module that is loaded already, to be closed; NULL for the program's empty path. */
void *lookup_open_loaded(const char *path);

/* modules.c */

struct module {
    const char *path; /* empty for the program itself */
    uintptr_t bias;   /* an address less this is what addr2line wants */
    uintptr_t start, end;
    struct build_id build_id;
};

bool module_find(const void *address, struct module *module);

/* The first module whose file name starts with `prefix`. */
bool module_find_named(const char *prefix, struct module *module);

static inline bool module_holds(const struct module *module, const void *address)
{
    return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

/* How many modules have been unloaded so far. */
uint64_t modules_unloaded(void);

/* False where taking a stack could hang, which is only ever in a forked child. */
bool modules_can_unwind(void);
void modules_after_fork(void);

/* Whether `address` lies in this library. */
bool module_is_ours(const void *address);

/* stack.c. These call into the dynamic linker: hold no lock. */

/* The id of the caller's stack, the same for the same frames, and good for ever. NULL if none can
 * be taken. */
COLD const void *stack_here(void);

/* Whether this library has been entered, left for other code, and entered again. True where no
 * stack can be taken. */
bool stack_has_outer_call(void);

/* Its frames, without this library's own; none for NULL. They too are good for ever. */
const struct frames *stack_frames(const void *id);

/* The first few frames of whoever made this call, from its owner's on; good for ever. With
 * `is_whole` a stack is taken. Without, only `caller`, a return address, is looked at, which is
 * quick, and gives NULL if that lies in a runtime. */
const struct frames *stack_maker(const void *caller, bool is_whole);

/* process.c */

/* Notes what the host may change later: its directory, and the files on descriptors 1 and 2. */
void process_capture(void);

/* Appends `path`, made absolute against the directory that the process started in. */
void process_put_path(struct text *text, const char *path);

extern char process_executable[PATH_MAX];
void process_put_command(struct text *text);

/* Whether any of these addresses are mapped, and not just reserved. */
bool process_uses_range(uintptr_t start, uintptr_t end);

/* The rank that an MPI launcher gave this process, or -1. */
long process_rank(void);

/* Appends the name of the test under way, where the runner gives one. */
void process_put_test(struct text *text);

/* False once the host has put a file of its own on descriptor 1 or 2. */
bool process_stream_is_usable(int descriptor);

uint64_t process_time_ns(void);

/* As the environment names them: the user, and the job of Slurm or PBS. They may be empty. */
struct label process_user(void);
struct label process_job(void);
struct label process_host(void);

/* quiet_write.c */

#define AT_FILE_POSITION (-1)

/* Writes at `offset`, or AT_FILE_POSITION. Returns how much was written; errno says why not all. */
size_t quiet_write(int file, const char *bytes, size_t length, off_t offset);

/* The same without the two system calls that hold the signals back, where none can come. */
size_t plain_write(int file, const char *bytes, size_t length, off_t offset);
