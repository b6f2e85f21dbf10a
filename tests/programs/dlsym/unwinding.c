/* Prints the answer to a 1-byte query inside async_malloc, and again after unwinding out of it. */
#include "os/loader.h"

#include <pthread.h>
#include <stdio.h>

size_t async_malloc(void *handler, int kind, size_t size) __asm__(NAME_handler_malloc);

static void ask_afterwards(void **handle)
{
    size_t page = 0;
    zeVirtualMemQueryPageSize(*handle, *handle, 1, &page);
    printf("after %zu\n", page);
}

static void *allocate(void *argument)
{
    void *handle __attribute__((cleanup(ask_afterwards))) = argument;
    printf("inside %zu\n", async_malloc(handle, 0, 100));
    async_malloc(handle, 0, 0);
    puts("not unwound");
    return NULL;
}

int main(void)
{
    static char handle;
    pthread_t thread;
    return pthread_create(&thread, NULL, allocate, &handle) || pthread_join(thread, NULL);
}
