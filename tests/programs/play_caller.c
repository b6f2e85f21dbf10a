/* The steps in which `play` is a caller in a tight spot.
 *   fiber SIZE STEP    plays STEP on a stack of that size, and prints how many bytes it used
 *   lock-linker PATH   another thread loads on_load.so from PATH, and stays in its constructor
 *   lock-list          another thread stays in a callback of dl_iterate_phdr
 *   unlock-linker      until this */
#include "on_load.h"
#include "play.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

static char **fiber_words;

static void play_fiber_words(void)
{
    play_step(fiber_words);
}

static void on_fiber(char **words)
{
    enum {
        GUARD = 1 << 20,
        UNTOUCHED = 0x5a
    };
    static ucontext_t caller;
    static ucontext_t fiber;
    const size_t size = play_size(words[0]);
    char *guard = mmap(NULL, GUARD + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(guard != MAP_FAILED && mprotect(guard + GUARD, size, PROT_READ | PROT_WRITE) == 0);
    char *stack = memset(guard + GUARD, UNTOUCHED, size);

    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    fiber.uc_link = &caller;
    fiber_words = words + 1;
    makecontext(&fiber, play_fiber_words, 0);
    REQUIRE(swapcontext(&caller, &fiber) == 0);

    size_t spare = 0;
    while (stack[spare] == UNTOUCHED)
        spare++;
    printf("stack %zu\n", size - spare);
    REQUIRE(munmap(guard, GUARD + size) == 0);
}

static pthread_t loading_thread;
static sem_t has_lock, may_go_on;

void while_loading(void)
{
    REQUIRE(sem_post(&has_lock) == 0 && sem_wait(&may_go_on) == 0);
}

static void *load_plugin(void *path)
{
    REQUIRE(dlopen(path, RTLD_NOW));
    return NULL;
}

static int stay_in_list(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    while_loading();
    return 1;
}

static void *list_modules(void *unused)
{
    dl_iterate_phdr(stay_in_list, unused);
    return NULL;
}

static void lock_linker(char **words)
{
    REQUIRE(sem_init(&has_lock, 0, 0) == 0 && sem_init(&may_go_on, 0, 0) == 0);
    REQUIRE(pthread_create(&loading_thread, NULL, words[0] ? load_plugin : list_modules,
                           words[0]) == 0);
    REQUIRE(sem_wait(&has_lock) == 0);
}

static void unlock_linker(char **words)
{
    (void)words;
    REQUIRE(sem_post(&may_go_on) == 0 && pthread_join(loading_thread, NULL) == 0);
}

const struct step caller_steps[] = {{"fiber", on_fiber},
                                    {"lock-linker", lock_linker},
                                    {"lock-list", lock_linker},
                                    {"unlock-linker", unlock_linker},
                                    {NULL, NULL}};
