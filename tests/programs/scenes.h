/* What the simulator's test programs share. Each plays the scene that its first argument names. */
#pragma once

#include "gpu.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct scene {
    const char *name;
    void (*play)(void);
};

/* A scene that has a fault hangs more often than not, so an alarm ends it at last. */
static inline int play_scene(const struct scene *scenes, size_t count, int argc, char **argv)
{
    size_t at = 0;
    REQUIRE(argc >= 2);
    while (at < count && strcmp(scenes[at].name, argv[1]) != 0)
        at++;
    REQUIRE(at < count);
    alarm(300);
    scenes[at].play();
    return 0;
}

static inline bool child_passed(void)
{
    int status;
    return wait(&status) > 0 && status == 0;
}

/* NULL if the device has no room. */
static inline char *allocate_on(ze_device_handle_t device, size_t size)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    const ze_result_t result = zeMemAllocDevice(gpu.context, &desc, size, 0, device, &address);
    REQUIRE(result == ZE_RESULT_SUCCESS || result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    return result == ZE_RESULT_SUCCESS ? address : NULL;
}
