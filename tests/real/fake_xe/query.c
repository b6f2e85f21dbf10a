/* What the card says of itself. */
#include "card.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ANSWER_ROOM = 1024
};

static size_t describe_config(struct drm_xe_query_config *config)
{
    config->num_params = DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY + 1;
    config->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = card->revision_and_id;
    config->info[DRM_XE_QUERY_CONFIG_FLAGS] = DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM;
    config->info[DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] = card->page_size;
    config->info[DRM_XE_QUERY_CONFIG_VA_BITS] = card->address_bits;
    config->info[DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = 1;
    return sizeof *config + config->num_params * sizeof config->info[0];
}

static size_t describe_engines(struct drm_xe_query_engines *list)
{
    list->num_engines = 3;
    list->engines[0].instance.engine_class = DRM_XE_ENGINE_CLASS_RENDER;
    list->engines[1].instance.engine_class = DRM_XE_ENGINE_CLASS_COPY;
    list->engines[2].instance.engine_class = DRM_XE_ENGINE_CLASS_COMPUTE;
    return sizeof *list + list->num_engines * sizeof list->engines[0];
}

static size_t describe_memory(struct drm_xe_query_mem_regions *list)
{
    list->num_mem_regions = 2;
    list->mem_regions[0] =
        (struct drm_xe_mem_region){.min_page_size = 4096, .total_size = 16ULL << 30};
    list->mem_regions[1] = (struct drm_xe_mem_region){.mem_class = DRM_XE_MEM_REGION_CLASS_VRAM,
                                                      .instance = 1,
                                                      .min_page_size = card->page_size,
                                                      .total_size = card->memory,
                                                      .cpu_visible_size = card->memory};
    return sizeof *list + list->num_mem_regions * sizeof list->mem_regions[0];
}

static size_t describe_tiles(struct drm_xe_query_gt_list *list)
{
    list->num_gt = 1;
    list->gt_list[0] = (struct drm_xe_gt){.reference_clock = 19200000,
                                          .near_mem_regions = 2,
                                          .far_mem_regions = 1,
                                          .ip_ver_major = card->ip_major,
                                          .ip_ver_minor = card->ip_minor};
    return sizeof *list + sizeof list->gt_list[0];
}

static size_t describe_hardware(void *answer)
{
    /* Key, length, value. */
    const uint32_t table[][3] = {{1, 1, 5},                    /* slices */
                                 {2, 1, 20},                   /* cores */
                                 {3, 1, card->units_per_core}, /* execution units */
                                 {10, 1, 6},                   /* memory channels */
                                 {11, 1, 4},                   /* GDDR6 */
                                 {15, 1, 8},                   /* threads per unit */
                                 {62, 1, 32},                  /* context save area, MiB */
                                 {64, 1, 256},                 /* L3 bank, KiB */
                                 {65, 1, card->local_memory_kib} /* shared local memory */};
    memcpy(answer, table, sizeof table);
    return sizeof table;
}

static size_t describe_topology(char *answer)
{
    const uint32_t masks[][2] = {{DRM_XE_TOPO_DSS_GEOMETRY, 0xfffff},
                                 {DRM_XE_TOPO_DSS_COMPUTE, 0xfffff},
                                 {DRM_XE_TOPO_L3_BANK, 0xfff},
                                 {DRM_XE_TOPO_EU_PER_DSS, (1U << card->units_per_core) - 1}};
    size_t length = 0;
    for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++) {
        const struct drm_xe_query_topology_mask head = {.type = (uint16_t)masks[i][0],
                                                        .num_bytes = sizeof masks[i][1]};
        memcpy(answer + length, &head, sizeof head);
        memcpy(answer + length + sizeof head, &masks[i][1], head.num_bytes);
        length += sizeof head + head.num_bytes;
    }
    return length;
}

static size_t describe_clock(struct drm_xe_query_engine_cycles *cycles)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    cycles->width = 64;
    cycles->cpu_timestamp = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    cycles->engine_cycles = cycles->cpu_timestamp / 52; /* 19.2 MHz */
    return sizeof *cycles;
}

static size_t describe(uint32_t subject, void *answer)
{
    switch (subject) {
    case DRM_XE_DEVICE_QUERY_CONFIG:
        return describe_config(answer);
    case DRM_XE_DEVICE_QUERY_ENGINES:
        return describe_engines(answer);
    case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
        return describe_memory(answer);
    case DRM_XE_DEVICE_QUERY_GT_LIST:
        return describe_tiles(answer);
    case DRM_XE_DEVICE_QUERY_HWCONFIG:
        return describe_hardware(answer);
    case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
        return describe_topology(answer);
    case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
        return describe_clock(answer);
    default:
        return 0;
    }
}

int card_query(struct drm_xe_device_query *query)
{
    void *answer = calloc(1, ANSWER_ROOM);
    if (!answer)
        return ENOMEM;
    const size_t length = describe(query->query, answer);
    if (query->data)
        memcpy((void *)(uintptr_t)query->data, answer, length < query->size ? length : query->size);
    query->size = (uint32_t)length;
    free(answer);
    return length ? 0 : EINVAL;
}
