/* The xe interface. */
#include "fake_drm.h"

#include <drm/xe_drm.h>
#include <time.h>
#include <unistd.h>

enum {
    SYSTEM_REGION = 1,
    LOCAL_REGION = 2
};

/* Each describe_ function fills zeroed memory, and returns the length of its answer. */

static size_t describe_config(const struct card *card, struct drm_xe_query_config *config)
{
    const uint64_t info[] = {(uint64_t)card->revision << 16 | card->id,
                             card->memory ? DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM : 0, card->page,
                             card->address_bits, 1};
    config->num_params = COUNT_OF(info);
    memcpy(config->info, info, sizeof info);
    return sizeof *config + sizeof info;
}

static size_t describe_engines(struct drm_xe_query_engines *list)
{
    static const uint16_t classes[] = {DRM_XE_ENGINE_CLASS_RENDER, DRM_XE_ENGINE_CLASS_COPY,
                                       DRM_XE_ENGINE_CLASS_COMPUTE};
    for (; list->num_engines < COUNT_OF(classes); list->num_engines++)
        list->engines[list->num_engines].instance.engine_class = classes[list->num_engines];
    return sizeof *list + list->num_engines * sizeof *list->engines;
}

static size_t describe_regions(struct node *node, struct drm_xe_query_mem_regions *list)
{
    const struct card *card = node->card;
    const char *others = getenv("FAKE_OTHERS");
    const uint64_t used = node_used(node) + (others ? strtoull(others, NULL, 10) << 20 : 0);
    list->num_mem_regions = card->memory ? 2 : 1;
    list->mem_regions[0] =
        (struct drm_xe_mem_region){.min_page_size = 4096, .total_size = HOST_MEMORY};
    list->mem_regions[1] = (struct drm_xe_mem_region){.mem_class = DRM_XE_MEM_REGION_CLASS_VRAM,
                                                      .instance = 1,
                                                      .min_page_size = card->page,
                                                      .total_size = card->memory,
                                                      .used = min_u64(used, card->memory),
                                                      .cpu_visible_size = card->memory};
    return sizeof *list + list->num_mem_regions * sizeof *list->mem_regions;
}

static size_t describe_tiles(const struct card *card, struct drm_xe_query_gt_list *list)
{
    list->num_gt = 1;
    list->gt_list[0] =
        (struct drm_xe_gt){.reference_clock = CLOCK_HZ,
                           .near_mem_regions = card->memory ? LOCAL_REGION : SYSTEM_REGION,
                           .far_mem_regions = card->memory ? SYSTEM_REGION : 0,
                           .ip_ver_major = card->ip_major,
                           .ip_ver_minor = card->ip_minor,
                           .ip_ver_rev = card->ip_major ? card->revision : 0};
    return sizeof *list + sizeof *list->gt_list;
}

static size_t describe_hardware(const struct card *card, void *answer)
{
    /* A key, a length and a value: slices, cores, units, threads, and the sizes of caches. */
    const uint32_t table[][3] = {{1, 1, 5},   {2, 1, 20},   {3, 1, card->units_per_core},
                                 {10, 1, 6},  {11, 1, 4},   {15, 1, 8},
                                 {62, 1, 32}, {64, 1, 256}, {65, 1, card->local_kib}};
    memcpy(answer, table, sizeof table);
    return sizeof table;
}

static size_t describe_topology(const struct card *card, void *answer)
{
    /* A tile and a type, a length, and a mask. */
    const uint32_t table[][3] = {
        {DRM_XE_TOPO_DSS_GEOMETRY << 16, 4, 0xfffff},
        {DRM_XE_TOPO_DSS_COMPUTE << 16, 4, 0xfffff},
        {DRM_XE_TOPO_L3_BANK << 16, 4, 0xfff},
        {DRM_XE_TOPO_EU_PER_DSS << 16, 4, (1U << card->units_per_core) - 1}};
    memcpy(answer, table, sizeof table);
    return sizeof table;
}

static size_t describe_cycles(struct drm_xe_query_engine_cycles *cycles)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    cycles->width = 64;
    cycles->cpu_timestamp = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    cycles->engine_cycles = cycles->cpu_timestamp / (1000000000 / CLOCK_HZ);
    return sizeof *cycles;
}

static size_t describe(struct node *node, uint32_t subject, void *answer)
{
    const struct card *card = node->card;
    switch (subject) {
    case DRM_XE_DEVICE_QUERY_CONFIG:
        return describe_config(card, answer);
    case DRM_XE_DEVICE_QUERY_ENGINES:
        return describe_engines(answer);
    case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
        return describe_regions(node, answer);
    case DRM_XE_DEVICE_QUERY_GT_LIST:
        return describe_tiles(card, answer);
    case DRM_XE_DEVICE_QUERY_HWCONFIG:
        return describe_hardware(card, answer);
    case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
        return describe_topology(card, answer);
    case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
        return describe_cycles(answer);
    default:
        return 0;
    }
}

static int answer_query(struct node *node, struct drm_xe_device_query *query)
{
    void *answer = need(calloc(1, 1024));
    const size_t length = describe(node, query->query, answer);
    if (query->data)
        memcpy(POINTER(query->data), answer, min_u64(length, query->size));
    free(answer);
    query->size = (uint32_t)length;
    return length ? 0 : EINVAL;
}

static int create_buffer(struct node *node, struct drm_xe_gem_create *request)
{
    const bool is_local = request->placement & LOCAL_REGION;
    return is_local && !node->card->memory
               ? EINVAL
               : buffer_add(node, request->size, is_local, NULL, &request->handle);
}

static int give_offset(const struct node *node, struct drm_xe_gem_mmap_offset *request)
{
    const struct buffer *buffer = buffer_find(node, request->handle);
    request->offset = buffer ? buffer->offset : 4096;
    return buffer || (request->flags & DRM_XE_MMAP_OFFSET_FLAG_PCI_BARRIER) ? 0 : ENOENT;
}

static int bind_one(struct node *node, uint32_t space, const struct drm_xe_vm_bind_op *bind)
{
    const uint64_t all_bits = bind->addr | bind->range | bind->obj_offset;
    char *bytes = NULL;
    if (!bind->range || all_bits % 4096)
        return EINVAL;
    if (bind->op == DRM_XE_VM_BIND_OP_MAP && bind->obj) {
        struct buffer *buffer = buffer_find(node, bind->obj);
        if (!buffer)
            return ENOENT;
        if (add_saturating(bind->obj_offset, bind->range) > buffer->size ||
            (buffer->is_local && all_bits % node->card->page))
            return EINVAL;
        if ((buffer->is_local && exceeds("FAKE_BINDABLE", bind->range)) ||
            buffer_back(node, buffer))
            return ENOMEM;
        bytes = buffer_bytes(node, buffer) + bind->obj_offset;
    } else if (bind->op == DRM_XE_VM_BIND_OP_MAP_USERPTR) {
        bytes = POINTER(bind->userptr);
    } else if (bind->op != DRM_XE_VM_BIND_OP_UNMAP) {
        return 0;
    }
    bind_range(node, space, bind->addr, bind->range, bytes);
    return 0;
}

static int bind_all(struct node *node, const struct drm_xe_vm_bind *request)
{
    const struct drm_xe_vm_bind_op *binds =
        request->num_binds > 1 ? POINTER(request->vector_of_binds) : &request->bind;
    for (uint32_t i = 0; i < request->num_binds; i++) {
        const int error = bind_one(node, request->vm_id, &binds[i]);
        if (error)
            return error;
    }
    const struct drm_xe_sync *syncs = POINTER(request->syncs);
    for (uint32_t i = 0; i < request->num_syncs; i++)
        if (syncs[i].type == DRM_XE_SYNC_TYPE_USER_FENCE && syncs[i].addr)
            *(volatile uint64_t *)POINTER(syncs[i].addr) = syncs[i].timeline_value;
    return 0;
}

static int execute(const struct node *node, const struct drm_xe_exec *request)
{
    const struct drm_xe_sync *sync = request->num_syncs ? POINTER(request->syncs) : NULL;
    queue_submit(node, request->exec_queue_id, request->address, sync ? sync->addr : 0,
                 sync ? sync->timeline_value : 0);
    return 0;
}

static int wait_for_fence(struct drm_xe_wait_user_fence *wait)
{
    enum {
        POLL_MICROSECONDS = 100
    };
    const bool for_ever = wait->timeout < 0;
    for (;; wait->timeout -= for_ever ? 0 : POLL_MICROSECONDS * 1000) {
        const uint64_t have = *(volatile uint64_t *)POINTER(wait->addr) & wait->mask;
        const uint64_t want = wait->value & wait->mask;
        const bool holds[] = {have == want, have != want, have > want,
                              have >= want, have < want,  have <= want};
        if (wait->op >= COUNT_OF(holds))
            return EINVAL;
        if (holds[wait->op])
            return 0;
        if (!for_ever && wait->timeout <= 0)
            return ETIME;
        pthread_mutex_unlock(&kernel_lock);
        usleep(POLL_MICROSECONDS);
        pthread_mutex_lock(&kernel_lock);
    }
}

int xe_ioctl(struct node *node, unsigned request, void *argument)
{
    struct drm_xe_exec_queue_create *new_queue = argument;
    switch (request) {
    case DRM_IOCTL_XE_DEVICE_QUERY:
        return answer_query(node, argument);
    case DRM_IOCTL_XE_GEM_CREATE:
        return create_buffer(node, argument);
    case DRM_IOCTL_XE_GEM_MMAP_OFFSET:
        return give_offset(node, argument);
    case DRM_IOCTL_XE_VM_BIND:
        return bind_all(node, argument);
    case DRM_IOCTL_XE_EXEC:
        return execute(node, argument);
    case DRM_IOCTL_XE_WAIT_USER_FENCE:
        return wait_for_fence(argument);
    case DRM_IOCTL_XE_VM_CREATE:
        ((struct drm_xe_vm_create *)argument)->vm_id = node->next_id++;
        return 0;
    case DRM_IOCTL_XE_EXEC_QUEUE_CREATE:
        new_queue->exec_queue_id = node->next_id++;
        queue_add(node, new_queue->exec_queue_id, new_queue->vm_id);
        return 0;
    case DRM_IOCTL_XE_EXEC_QUEUE_DESTROY:
        queue_drop(node, ((const struct drm_xe_exec_queue_destroy *)argument)->exec_queue_id);
        return 0;
    case DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY:
        ((struct drm_xe_exec_queue_get_property *)argument)->value = 0; /* not banned */
        return 0;
    case DRM_IOCTL_XE_VM_DESTROY:
        return 0;
    default:
        return EINVAL;
    }
}
