/* Asks every Level Zero device for its page sizes. */
#pragma once

#include "common/base/pages.h"

#include <level_zero/ze_api.h>

struct size_answer {
    uint64_t size, page_size, legal_size; /* 0 where there is none */
};

struct surveyed_device {
    char position[48]; /* driver.device, then .sub-device */
    char name[ZE_MAX_DEVICE_NAME];
    uint32_t driver_version;
    bool is_sub_device;
    uint64_t max_allocation;
    struct pages pages; /* all 0 if the device has no virtual memory */
    bool steps_once;    /* no size from the step on has another page, one size alone apart */
    struct size_answer *answers;
};

struct survey {
    bool simulates;
    const uint64_t *sizes;
    size_t size_count;
    struct surveyed_device *devices;
    size_t device_count;
};

/* Fills in the devices. Gives up, saying what to install, if there are none. */
void survey_devices(struct survey *survey);
void survey_free(struct survey *survey);
