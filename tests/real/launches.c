/* Records three launches of one kernel, destroys it and its module, and only then runs them. */
#include "later.h"
#include "put_kernel.h"

#include <stdio.h>

int main(void)
{
    const ze_module_desc_t desc = {.inputSize = sizeof put_kernel,
                                   .pInputModule = (const uint8_t *)put_kernel};
    const ze_group_count_t one = {1, 1, 1};
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue;
    uint32_t results[3] = {0}, *place = results, count = 1;
    const char *name;
    gpu_open(0);
    MUST(zeModuleCreate(gpu.context, gpu.device, &desc, &module, NULL));
    MUST(zeModuleGetKernelNames(module, &count, &name));
    MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &kernel));
    printf("%s", name);

    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){0}, &list));
    for (uint64_t too_wide = 1; too_wide <= 2; too_wide++, place++) {
        MUST(zeKernelSetArgumentValue(kernel, 0, sizeof place, &place));
        MUST(zeKernelSetArgumentValue(kernel, 1, sizeof too_wide, &too_wide));
        MUST(zeCommandListAppendLaunchKernel(list, kernel, &one, NULL, 0, NULL));
    }
    MUST(LATER_CALL(zeCommandListAppendLaunchKernelWithArguments, list, kernel, one,
                    (struct group_size){{1, 1, 1}}, (void *[]){&place, &(uint32_t){3}}, NULL, NULL,
                    0, NULL));
    MUST(zeCommandListClose(list));
    MUST(zeKernelDestroy(kernel));
    MUST(zeModuleDestroy(module));

    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    MUST(zeCommandQueueSynchronize(queue, UINT64_MAX));
    printf(" %u %u %u\n", results[0], results[1], results[2]);
    return 0;
}
