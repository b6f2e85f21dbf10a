#include "contract/calls.h"

const char *const call_names[CALL_COUNT] = {
#define X(id, name) #name,
    RECORDED_CALLS(X)
#undef X
};

static const char *result_suffix(ze_result_t result)
{
#define NAMED(suffix)                                                                              \
    case ZE_RESULT_##suffix:                                                                       \
        return #suffix
    switch (result) {
        NAMED(SUCCESS);
        NAMED(NOT_READY);
        NAMED(ERROR_DEVICE_LOST);
        NAMED(ERROR_OUT_OF_HOST_MEMORY);
        NAMED(ERROR_OUT_OF_DEVICE_MEMORY);
        NAMED(ERROR_DEVICE_REQUIRES_RESET);
        NAMED(ERROR_DEVICE_IN_LOW_POWER_STATE);
        NAMED(ERROR_INSUFFICIENT_PERMISSIONS);
        NAMED(ERROR_NOT_AVAILABLE);
        NAMED(ERROR_DEPENDENCY_UNAVAILABLE);
        NAMED(ERROR_UNINITIALIZED);
        NAMED(ERROR_UNSUPPORTED_VERSION);
        NAMED(ERROR_UNSUPPORTED_FEATURE);
        NAMED(ERROR_INVALID_ARGUMENT);
        NAMED(ERROR_INVALID_NULL_HANDLE);
        NAMED(ERROR_HANDLE_OBJECT_IN_USE);
        NAMED(ERROR_INVALID_NULL_POINTER);
        NAMED(ERROR_INVALID_SIZE);
        NAMED(ERROR_UNSUPPORTED_SIZE);
        NAMED(ERROR_UNSUPPORTED_ALIGNMENT);
        NAMED(ERROR_INVALID_ENUMERATION);
        NAMED(ERROR_UNSUPPORTED_ENUMERATION);
        NAMED(ERROR_OVERLAPPING_REGIONS);
        NAMED(ERROR_UNKNOWN);
    default:
        return NULL;
    }
#undef NAMED
}

struct result_label result_label(ze_result_t result)
{
    struct result_label label;
    struct text text = text_over(label.chars, sizeof label.chars);
    const char *suffix = result_suffix(result);
    if (suffix) {
        text_puts(&text, "ZE_RESULT_");
        text_puts(&text, suffix);
    } else {
        text_hex(&text, result);
    }
    return label;
}

const char *access_name(ze_memory_access_attribute_t access)
{
    switch (access) {
    case ZE_MEMORY_ACCESS_ATTRIBUTE_NONE:
        return "none";
    case ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE:
        return "read-write";
    case ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY:
        return "read-only";
    default:
        return "invalid";
    }
}

void driver_version_put(struct text *text, uint32_t version)
{
    text_printf(text, "%u.%u.%u", version >> 24, (version >> 16) & 0xff, version & 0xffff);
}
