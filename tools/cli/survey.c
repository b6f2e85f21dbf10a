/* Asks every Level Zero device for its page sizes. */
#include "cli/cli.h"
#include "cli/level_zero.h"

enum {
    SIZES_TRIED = 4096 /* beyond the step, a small page apart */
};

/* Early drivers answer the query, and refuse everything else. */
static bool has_virtual_memory(ze_context_handle_t context, size_t page)
{
    void *address;
    const ze_result_t result = ZE(zeVirtualMemReserve)(context, NULL, page, &address);
    if (result == ZE_RESULT_SUCCESS)
        ZE(zeVirtualMemFree)(context, address, page);
    return result != ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

/* `parent` has the position of the device's parent, and the driver's version. */
static void survey_device(struct survey *survey, ze_context_handle_t context,
                          ze_device_handle_t handle, const struct surveyed_device *parent,
                          uint32_t index)
{
    const struct page_source pages = {ZE(zeVirtualMemQueryPageSize), context, handle};
    struct surveyed_device device = *parent;
    struct text position = text_over(device.position, sizeof device.position);
    text_printf(&position, "%s.%u", parent->position, index);
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    ZE(zeDeviceGetProperties)(handle, &properties);
    struct text name = text_over(device.name, sizeof device.name);
    text_printf(&name, "%.*s", (int)sizeof properties.name, properties.name);

    device.max_allocation = properties.maxMemAllocSize;
    device.pages = pages_learn(&pages);
    if (!has_virtual_memory(context, device.pages.small))
        device.pages = (struct pages){0};
    device.steps_once = device.pages.is_steady;
    for (size_t i = 0; i < SIZES_TRIED && device.steps_once; i++)
        device.steps_once = pages_size_for(&pages, device.pages.step + i * device.pages.small) >=
                            device.pages.large;
    device.answers = must_allocate(survey->size_count * sizeof *device.answers);
    for (size_t i = 0; i < survey->size_count; i++) {
        const uint64_t size = survey->sizes[i];
        device.answers[i] = (struct size_answer){size, pages_size_for(&pages, size),
                                                 pages_legal_size(&pages, size)};
    }
    APPEND(survey->devices, survey->device_count) = device;

    uint32_t count = 0;
    ZE(zeDeviceGetSubDevices)(handle, &count, NULL);
    AUTO_FREE ze_device_handle_t *children = must_allocate(count * sizeof(ze_device_handle_t));
    if (count && ZE(zeDeviceGetSubDevices)(handle, &count, children) != ZE_RESULT_SUCCESS)
        count = 0;
    device.is_sub_device = true;
    for (uint32_t i = 0; i < count; i++)
        survey_device(survey, context, children[i], &device, i);
}

static void survey_driver(struct survey *survey, ze_driver_handle_t driver, uint32_t index)
{
    struct surveyed_device parent = {0};
    struct text position = text_over(parent.position, sizeof parent.position);
    text_decimal(&position, index);
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ZE(zeDriverGetProperties)(driver, &properties);
    parent.driver_version = properties.driverVersion;

    const ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_context_handle_t context;
    const ze_result_t result = ZE(zeContextCreate)(driver, &desc, &context);
    if (result != ZE_RESULT_SUCCESS) {
        complain("driver %u gives no context (%s), and is left out", index, RESULT_NAME(result));
        return;
    }
    uint32_t count = 0;
    ZE(zeDeviceGet)(driver, &count, NULL);
    AUTO_FREE ze_device_handle_t *devices = must_allocate(count * sizeof(ze_device_handle_t));
    if (count && ZE(zeDeviceGet)(driver, &count, devices) != ZE_RESULT_SUCCESS)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        survey_device(survey, context, devices[i], &parent, i);
    ZE(zeContextDestroy)(context);
}

void survey_devices(struct survey *survey)
{
    (survey->simulates ? level_zero_open_simulator : level_zero_open_loader)();
    uint32_t count = 0;
    ze_result_t result = ZE(zeInit)(0);
    if (result == ZE_RESULT_SUCCESS)
        result = ZE(zeDriverGet)(&count, NULL);
    AUTO_FREE ze_driver_handle_t *drivers = must_allocate(count * sizeof(ze_driver_handle_t));
    if (result == ZE_RESULT_SUCCESS)
        result = ZE(zeDriverGet)(&count, drivers);
    for (uint32_t i = 0; result == ZE_RESULT_SUCCESS && i < count; i++)
        survey_driver(survey, drivers[i], i);
    if (survey->device_count == 0)
        give_up(
            "no Level Zero device (%s). Install Intel's GPU driver (libze-intel-gpu1) and check "
            "that you may open /dev/dri/renderD*, or use --sim, which needs no GPU",
            result == ZE_RESULT_SUCCESS ? "the drivers list none" : RESULT_NAME(result));
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->device_count; i++)
        free(survey->devices[i].answers);
    free(survey->devices);
}
