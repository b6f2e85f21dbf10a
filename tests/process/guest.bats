# The library does no harm to its host.
load ../helpers
load ../checks

# unnoticed COMMAND...: the same output as without the library, and no file.
unnoticed() {
    run -0 "$@"
    local bare=$output
    ZEALIGN_FIX=query run -0 preloaded "$T/play" "query 1"
    has "$output" "query SUCCESS 2097152" # so the silence below is a working library's
    ZEALIGN_LOG=logs ZEALIGN_FIX=nonsense UR_ADAPTERS_DEEP_BIND=1 run -0 timeout 60 env LD_PRELOAD="$LIB" "$@"
    same "$output" "$bare"
    [ ! -e logs ]
}

@test "a shell notices nothing: no thread, descriptor or other library" {
    # shellcheck disable=SC2016
    unnoticed bash -c 'ls /proc/$$/task | wc -l; ls /proc/$$/fd
        grep -o "lib[a-z_+]*\.so" /proc/$$/maps | grep -v -E "libzealign|libdl|libpthread" | sort -u; true'
}

@test "a compiler notices nothing" {
    echo 'int main(void) { return 0; }' >empty.c
    unnoticed sh -c "$CC empty.c && ./a.out"
}

@test "Python with native modules notices nothing" {
    needs python3
    unnoticed python3 -c 'import ctypes, ssl, zlib; print(zlib.crc32(b"a"), ctypes.CDLL(None).abs(-2))'
}

@test "an LLVM OpenMP program notices nothing" {
    needs clang
    clang -fopenmp "$ROOT/tests/programs/dlsym/openmp.c" -o openmp || skip "needs libomp-dev"
    unnoticed ./openmp
    same "$output" 5050
}

@test "a program that uses Level Zero but no virtual memory leaves no trace" {
    unnoticed "$T/play" "new-context"
}

@test "the dlsym checks hold without the library" {
    run -0 "$T/dlsym/scopes" "$T/dlsym"
    same "$output" "page 16"
}

@test "dlsym keeps its meaning, beside other hooks too" { check_dlsym "$BUILD"; }

@test "another architecture gets a clear build error" {
    run -1 "$CC" -E -U__x86_64__ -U__aarch64__ "$ROOT/shim/entry/arch.S"
    has "$output" "x86-64 and aarch64 only"
}

@test "null pointers, size 0 and huge sizes get the driver's own answer, and errno is kept" {
    check_hostile_arguments "${MODES[@]}"
}

@test "errno is kept when the log cannot be written" {
    CHECK_ERRNO=1 ZEALIGN_LOG=/dev/full run --separate-stderr -0 preloaded "$T/play" "query 1; create p 5M"
    has "$stderr" "cannot write the log"
    same "$output" $'query SUCCESS 65536\ncreate UNSUPPORTED_SIZE'
}

@test "a wrapped call is no cancellation point" {
    ZEALIGN_PRINT=calls play "cancel; query 2"
    same "$status $(logged call .seq)" "0 1 2"
}

@test "only the intended symbols are exported, and only libc is needed" {
    same "$(nm -D --defined-only "$LIB" | awk '{ print $3 }' | LC_ALL=C sort)" "$(cat "$ROOT/tests/exports.txt")"
    same "$(readelf -d "$LIB" "$ZEALIGN" "$SIM" | grep NEEDED | grep -v -E 'lib(c|dl|pthread)\.so|ld-linux')" ""
    same "$(nm -D --defined-only "$SIM" | grep -v -E ' ze[st]?Get[A-Za-z]+ProcAddrTable$')" ""
}

@test "after a host has caught a crash inside a call, later calls are logged and fixed" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <setjmp.h>
#include <signal.h>
static sigjmp_buf runner;
static void catch(int number) { siglongjmp(runner, 1); }
int main(void) {
    gpu_open(0);
    signal(SIGSEGV, catch);
    if (!sigsetjmp(runner, 1))
        zeVirtualMemQueryPageSize(gpu.context, gpu.device, 1, (size_t *)8);
    return gpu_page_size(1) != 2 * MIB;
}
END
    ZEALIGN_FIX=query ZEALIGN_LOG=logs preloaded ./app
    same "$(logged call .seq)" 2
}

@test "a child that is forked while a thread walks the modules goes on, and has its stacks" {
    build_app -pthread -xc - -xnone <<'END'
#include "gpu.h"
#include <link.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int is_inside;
static int stay(struct dl_phdr_info *info, size_t size, void *unused) { is_inside = 1; while (is_inside) usleep(100); return 1; }
static void *walk(void *unused) { dl_iterate_phdr(stay, NULL); return NULL; }
int main(void) {
    int status;
    gpu_open(0);
    pthread_create(&(pthread_t){0}, NULL, walk, NULL);
    while (!is_inside) usleep(100);
    if (fork() == 0) { alarm(10); gpu_page_size(1); _exit(!gpu_cycle(5 * MIB)); }
    is_inside = 0;
    return wait(&status) < 0 || status;
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(report_of '.findings[0].owner' logs)" app
}

@test "a host whose own allocator is locked for a fork does not deadlock with the library" {
    build_app -pthread -rdynamic -xc - -xnone <<'END'
#include "gpu.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
static void lock(void) { pthread_mutex_lock(&heap); }
static void unlock(void) { pthread_mutex_unlock(&heap); }
void *__libc_malloc(size_t), __libc_free(void *);
void *malloc(size_t size) { lock(); unlock(); return __libc_malloc(size); }
void free(void *memory) { lock(); unlock(); __libc_free(memory); }
static void *work(void *unused) { for (;;) gpu_cycle(2 * MIB); }
int main(void) {
    alarm(30);
    pthread_atfork(lock, unlock, unlock);
    gpu_open(0);
    for (int i = 0; i < 3; i++) pthread_create(&(pthread_t){0}, NULL, work, NULL);
    for (int i = 0; i < 500; i++) { if (fork() == 0) _exit(0); wait(NULL); }
    _exit(0);
}
END
    ZEALIGN_PRINT=none preloaded ./app
}

# The library's constructor runs before that of any preload, and before the driver is loaded.
@test "a fork that waits for a library's lock deadlocks with neither zealign nor the simulator" {
    "$CC" -shared -fPIC -pthread -xc - -o libpool.so <<'END'
#include <pthread.h>
pthread_mutex_t pool = PTHREAD_MUTEX_INITIALIZER;
_Atomic int is_forking;
static void lock(void) { is_forking = 1; pthread_mutex_lock(&pool); }
static void unlock(void) { pthread_mutex_unlock(&pool); }
__attribute__((constructor)) static void start(void) { pthread_atfork(lock, unlock, unlock); }
END
    build_app -pthread -xc - -xnone "$PWD/libpool.so" <<'END'
#include "gpu.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
extern pthread_mutex_t pool;
extern _Atomic int is_forking;
static _Atomic int has_pool;
static void *grow(void *unused) {
    pthread_mutex_lock(&pool);
    for (has_pool = 1; !is_forking;) usleep(100);
    MUST(gpu_cycle(2 * MIB));
    pthread_mutex_unlock(&pool);
}
int main(void) {
    int status;
    alarm(30);
    gpu_open(0);
    pthread_create(&(pthread_t){0}, NULL, grow, NULL);
    while (!has_pool) usleep(100);
    if (fork() == 0) { alarm(30); _exit(gpu_cycle(2 * MIB) != 0); }
    return wait(&status) < 0 || status;
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(logged call .seq | wc -w)" 12
}

@test "a child that is forked while a plugin is half unloaded goes on" {
    "$CC" -shared -fPIC -xc - -o plugin.so <<<'int nothing;'
    build_app -pthread -xc - -xnone <<'END'
#include "gpu.h"
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    int status;
    gpu_open(0);
    pthread_create(&(pthread_t){0}, NULL, (void *(*)(void *))pause, NULL);
    struct link_map *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (fork() == 0) { /* dlclose unmaps a module before it takes it off the list */
        munmap((void *)plugin->l_addr, 1);
        _exit(gpu_cycle(2 * MIB) != 0);
    }
    return wait(&status) < 0 || status;
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(logged call .seq | wc -w)" 6
}

@test "exit waits for a log that another thread is just opening" {
    build_app -pthread -rdynamic -xc - -xnone <<'END'
#include "gpu.h"
#include <pthread.h>
#include <unistd.h>
static _Atomic int has_file;
int flock(int file, int operation) { has_file = 1; return usleep(200000); }
static void *work(void *unused) { gpu_page_size(1); pause(); }
int main(void) {
    alarm(30);
    gpu_open(0);
    pthread_create(&(pthread_t){0}, NULL, work, NULL);
    while (!has_file) usleep(100);
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(logged start .format) $(logged end .type)" "1 end"
}

@test "a host's own getenv or mutex is not called before its constructors have run" {
    "$CC" -rdynamic -xc - -o app <<'END'
#include <unistd.h>
static int is_ready;
__attribute__((constructor)) static void start(void) { is_ready = 1; }
char *getenv(const char *name) { if (!is_ready) _exit(9); return 0; }
int pthread_mutex_lock(void *mutex) { if (!is_ready) _exit(9); return 0; }
int main(void) { return 0; }
END
    unnoticed ./app
    ZEALIGN_SIM_DRIVER=$SIM preloaded ./app
}

@test "behind another getenv hook, the switch is not thrown for calls that bypass the library" {
    DEEP_BIND=1 ZEALIGN_FIX=fit LD_PRELOAD="$T/other_getenv.so $LIB" "$T/plugin_host" "$T/play.so" "query 4M" >said
    same "$(cat said)" "query SUCCESS 2097152"
}

@test "a forked child does not call a wrapper whose lock is still taken for the fork" {
    "$CC" -w -D_GNU_SOURCE -shared -fPIC -pthread -xc - -ldl -o files.so <<'END'
#include <dlfcn.h>
#include <pthread.h>
static int is_locked;
static void toggle(void) { is_locked = !is_locked; }
__attribute__((constructor)) static void start(void) { pthread_atfork(toggle, toggle, toggle); }
#define WRAP(name) long name(long a, long b, long c) { \
    if (is_locked) _exit(9); \
    return ((long (*)())dlsym(RTLD_NEXT, #name))(a, b, c); }
WRAP(close) WRAP(lseek) WRAP(fstat)
END
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    int status;
    gpu_open(0);
    gpu_page_size(1);
    if (fork() == 0) _exit(0);
    return wait(&status) < 0 || status;
}
END
    for log in logs /dev/stdout; do
        ZEALIGN_LOG=$log LD_PRELOAD="$LIB $PWD/files.so" ./app
        ZEALIGN_LOG=$log LD_PRELOAD="$PWD/files.so $LIB" ./app
    done
}

@test "another hook of pthread_atfork is not entered twice" {
    "$CC" -w -D_GNU_SOURCE -shared -fPIC -pthread -xc - -ldl -o hook.so <<'END'
#include <dlfcn.h>
static int depth;
int __register_atfork(void *prepare, void *parent, void *child, void *module) {
    if (depth++) _exit(9);
    const int error = ((int (*)())dlsym(RTLD_NEXT, "__register_atfork"))(prepare, parent, child, module);
    return depth--, error;
}
END
    "$CC" -w -shared -fPIC -pthread -xc - -o user.so <<<'__attribute__((constructor)) void start(void) { pthread_atfork(0, 0, 0); }'
    LD_PRELOAD="$PWD/hook.so $LIB $PWD/user.so" /bin/true
    LD_PRELOAD="$LIB $PWD/hook.so $PWD/user.so" /bin/true
}

@test "a host's fork handlers can call Level Zero, and the simulator does not make them wait" {
    build_app -pthread -rdynamic -xc - -xnone <<'END'
#include "gpu.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
int nanosleep(const struct timespec *time, struct timespec *left) { _exit(9); }
static void call(void) { MUST(gpu_cycle(2 * MIB)); }
int main(void) {
    int status;
    pthread_atfork(call, call, call);
    gpu_open(0);
    if (fork() == 0) _exit(0);
    return wait(&status) < 0 || status;
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(logged call .seq | wc -w)" 18
}

@test "behind libc, the library still does no harm" {
    ZEALIGN_FIX=grow LD_PRELOAD="libc.so.6 $LIB" "$T/play" "cycle 5M" >said
    same "$(cat said)" "cycle SUCCESS"
}
