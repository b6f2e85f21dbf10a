/* The names of calls, results and versions, and their reading. */
#include "common/contract/calls.h"

#define NAME_OF_CALL(tag, id, name, ...) [CALL_##id] = #name,
const char *const call_names[CALL_COUNT] = {WRAPPED_CALLS(NAME_OF_CALL, )};

/* clang-format off */
#define NAMED(suffix) {ZE_RESULT_##suffix, "ZE_RESULT_" #suffix}
static const struct {
    ze_result_t result;
    const char *name;
} results[] = {
    NAMED(SUCCESS), NAMED(NOT_READY), NAMED(ERROR_DEVICE_LOST), NAMED(ERROR_OUT_OF_HOST_MEMORY),
    NAMED(ERROR_OUT_OF_DEVICE_MEMORY), NAMED(ERROR_DEVICE_REQUIRES_RESET),
    NAMED(ERROR_DEVICE_IN_LOW_POWER_STATE), NAMED(ERROR_INSUFFICIENT_PERMISSIONS),
    NAMED(ERROR_NOT_AVAILABLE), NAMED(ERROR_DEPENDENCY_UNAVAILABLE), NAMED(ERROR_UNINITIALIZED),
    NAMED(ERROR_UNSUPPORTED_VERSION), NAMED(ERROR_UNSUPPORTED_FEATURE),
    NAMED(ERROR_INVALID_ARGUMENT), NAMED(ERROR_INVALID_NULL_HANDLE),
    NAMED(ERROR_HANDLE_OBJECT_IN_USE), NAMED(ERROR_INVALID_NULL_POINTER), NAMED(ERROR_INVALID_SIZE),
    NAMED(ERROR_UNSUPPORTED_SIZE), NAMED(ERROR_UNSUPPORTED_ALIGNMENT),
    NAMED(ERROR_INVALID_ENUMERATION), NAMED(ERROR_UNSUPPORTED_ENUMERATION),
    NAMED(ERROR_OVERLAPPING_REGIONS), NAMED(ERROR_UNKNOWN),
    {(ze_result_t)0x78000021, "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND"}}; /* the oldest headers lack it */
/* clang-format on */

struct label result_label(ze_result_t result)
{
    struct label label;
    struct text text = text_over(label.chars, sizeof label.chars);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        text_puts(&text, results[i].result == result ? results[i].name : "");
    if (!text.length)
        text_hex(&text, (uint32_t)result);
    return label;
}

ze_result_t result_named(const char *label)
{
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (strcmp(results[i].name, label) == 0)
            return results[i].result;
    const unsigned long number = strtoul(label, NULL, 16);
    return number && number <= INT32_MAX ? (ze_result_t)number : ZE_RESULT_ERROR_UNKNOWN;
}

const char *const access_names[ACCESS_COUNT] = {
    [ZE_MEMORY_ACCESS_ATTRIBUTE_NONE] = "none",
    [ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE] = "read-write",
    [ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY] = "read-only"};

uint32_t driver_version_from(const char *text)
{
    char *rest;
    const unsigned long major = strtoul(text, &rest, 10);
    const unsigned long minor = *rest == '.' ? strtoul(rest + 1, &rest, 10) : 0;
    return *rest == '.' ? (uint32_t)(major << 24 | minor << 16 | strtoul(rest + 1, NULL, 10)) : 0;
}

void *chain_find(const void *next, ze_structure_type_t type)
{
    const ze_base_desc_t *link = next;
    while (link && link->stype != type)
        link = link->pNext;
    return (void *)(uintptr_t)link;
}
