/* Makes the call that a step spells out. */
#include "base/script.h"

#include "common/base/size_word.h"

#include <errno.h>

static char *reservations[UCHAR_MAX + 1];
static ze_physical_mem_handle_t physicals[UCHAR_MAX + 1];

uint64_t script_size(const char *word)
{
    const int saved_errno = errno;
    uint64_t size = 0;
    if (word && size_word_parse(word, &size))
        abort(); /* the scripts are the project's own */
    errno = saved_errno;
    return size;
}

char **script_reservation(const char *word)
{
    return &reservations[(unsigned char)*word];
}

ze_physical_mem_handle_t *script_physical(const char *word)
{
    return &physicals[(unsigned char)*word];
}

char *script_address(const char *word)
{
    return (char *)((uintptr_t)*script_reservation(word) +
                    (word[1] == '+' ? script_size(word + 2) : 0));
}

bool script_next_step(char **rest, char *words[SCRIPT_WORDS])
{
    char *step = strsep(rest, ";");
    const bool has_step = step != NULL;
    for (size_t i = 0; i < SCRIPT_WORDS; i++)
        words[i] = step && i + 1 < SCRIPT_WORDS ? strtok_r(step, " \n", &step) : NULL;
    return has_step;
}

static ze_result_t create(const struct script_target *target, char *const *words)
{
    ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, NULL,
                                   words[3] ? PHYSICAL_MEMORY_ON_HOST : 0, script_size(words[2])};
    return target->physical.pfnCreate(target->context, words[4] ? NULL : target->device, &desc,
                                      script_physical(words[1]));
}

static ze_memory_access_attribute_t access_from(const char *word)
{
    return word ? (ze_memory_access_attribute_t)script_size(word)
                : ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE;
}

bool script_call(const struct script_target *target, char *const *words, ze_result_t *result,
                 size_t *answer)
{
    const ze_virtual_mem_dditable_t *calls = &target->virtual;
    ze_context_handle_t context = target->context;
    const char *verb = words[0];
    *answer = 0;
    if (strcmp(verb, "query") == 0)
        *result = calls->pfnQueryPageSize(context, target->device, script_size(words[1]), answer);
    else if (strcmp(verb, "reserve") == 0)
        *result = calls->pfnReserve(context, (void *)script_size(words[3]), script_size(words[2]),
                                    (void **)script_reservation(words[1]));
    else if (strcmp(verb, "create") == 0)
        *result = create(target, words);
    else if (strcmp(verb, "map") == 0)
        *result =
            calls->pfnMap(context, script_address(words[1]), script_size(words[2]),
                          *script_physical(words[3]), script_size(words[4]), access_from(words[5]));
    else if (strcmp(verb, "unmap") == 0)
        *result = calls->pfnUnmap(context, script_address(words[1]), script_size(words[2]));
    else if (strcmp(verb, "free") == 0)
        *result = calls->pfnFree(context, script_address(words[1]), script_size(words[2]));
    else if (strcmp(verb, "destroy") == 0)
        *result = target->physical.pfnDestroy(context, *script_physical(words[1]));
    else if (strcmp(verb, "set") == 0)
        *result = calls->pfnSetAccessAttribute(context, script_address(words[1]),
                                               script_size(words[2]), access_from(words[3]));
    else if (strcmp(verb, "get") == 0)
        *result =
            calls->pfnGetAccessAttribute(context, script_address(words[1]), script_size(words[2]),
                                         &(ze_memory_access_attribute_t){0}, answer);
    else
        return false;
    return true;
}
