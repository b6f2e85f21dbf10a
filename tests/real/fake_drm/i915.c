/* The upstream i915 interface. It has no bind call: each submission lists its buffers and their
 * addresses. */
#include "fake_drm.h"

#include <drm/i915_drm.h>

enum {
    SUBSLICES = 3
};

/* Each describe_ function fills zeroed memory, and returns the length of its answer. */

static size_t describe_topology(const struct card *card, struct drm_i915_query_topology_info *info)
{
    *info = (struct drm_i915_query_topology_info){.max_slices = 1,
                                                  .max_subslices = SUBSLICES,
                                                  .max_eus_per_subslice = card->units_per_core,
                                                  .subslice_offset = 1,
                                                  .subslice_stride = 1,
                                                  .eu_offset = 2,
                                                  .eu_stride = card->units_per_core / 8};
    const size_t unit_bytes = (size_t)SUBSLICES * info->eu_stride;
    info->data[0] = 1;
    info->data[info->subslice_offset] = (1 << SUBSLICES) - 1;
    memset(info->data + info->eu_offset, 0xff, unit_bytes);
    return sizeof *info + info->eu_offset + unit_bytes;
}

static size_t describe_engines(const struct card *card, struct drm_i915_query_engine_info *info)
{
    info->engines[info->num_engines++].engine.engine_class = I915_ENGINE_CLASS_RENDER;
    info->engines[info->num_engines++].engine.engine_class = I915_ENGINE_CLASS_COPY;
    if (card->memory)
        info->engines[info->num_engines++].engine.engine_class = I915_ENGINE_CLASS_COMPUTE;
    return sizeof *info + info->num_engines * sizeof *info->engines;
}

static size_t describe_regions(const struct card *card, struct drm_i915_query_memory_regions *info)
{
    struct drm_i915_memory_region_info *local = &info->regions[1];
    info->num_regions = card->memory ? 2 : 1;
    info->regions[0].probed_size = info->regions[0].unallocated_size = HOST_MEMORY;
    local->region.memory_class = I915_MEMORY_CLASS_DEVICE;
    local->probed_size = local->unallocated_size = local->probed_cpu_visible_size = card->memory;
    return sizeof *info + info->num_regions * sizeof *info->regions;
}

static int answer_query(const struct card *card, const struct drm_i915_query *query)
{
    struct drm_i915_query_item *items = POINTER(query->items_ptr);
    for (struct drm_i915_query_item *item = items; item < items + query->num_items; item++) {
        void *answer = need(calloc(1, 1024));
        const size_t length =
            item->query_id == DRM_I915_QUERY_TOPOLOGY_INFO    ? describe_topology(card, answer)
            : item->query_id == DRM_I915_QUERY_ENGINE_INFO    ? describe_engines(card, answer)
            : item->query_id == DRM_I915_QUERY_MEMORY_REGIONS ? describe_regions(card, answer)
                                                              : 0;
        if (length && item->length >= (int)length)
            memcpy(POINTER(item->data_ptr), answer, length);
        item->length = length ? (int)length : -EINVAL;
        free(answer);
    }
    return 0;
}

static int give_parameter(const struct card *card, const struct drm_i915_getparam *request)
{
    const int known[][2] = {{I915_PARAM_CHIPSET_ID, card->id},
                            {I915_PARAM_REVISION, card->revision},
                            {I915_PARAM_HAS_EXEC_SOFTPIN, 1},
                            {I915_PARAM_HAS_SCHEDULER, 7},
                            {I915_PARAM_EU_TOTAL, SUBSLICES * card->units_per_core},
                            {I915_PARAM_SUBSLICE_TOTAL, SUBSLICES},
                            {I915_PARAM_CS_TIMESTAMP_FREQUENCY, CLOCK_HZ},
                            {I915_PARAM_MMAP_GTT_VERSION, 4}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i][0] == request->param) {
            *request->value = known[i][1];
            return 0;
        }
    }
    return EINVAL;
}

static int give_context_parameter(const struct card *card,
                                  struct drm_i915_gem_context_param *request)
{
    request->value =
        request->param == I915_CONTEXT_PARAM_GTT_SIZE ? UINT64_C(1) << card->address_bits : 1;
    return request->param == I915_CONTEXT_PARAM_SSEU ? ENODEV : 0;
}

static int create_in_region(struct node *node, struct drm_i915_gem_create_ext *request)
{
    const struct drm_i915_gem_create_ext_memory_regions *wish = POINTER(request->extensions);
    const struct drm_i915_gem_memory_class_instance *region =
        wish && wish->base.name == I915_GEM_CREATE_EXT_MEMORY_REGIONS ? POINTER(wish->regions)
                                                                      : NULL;
    request->size = round_up(request->size, 4096);
    return buffer_add(node, request->size,
                      region && region->memory_class == I915_MEMORY_CLASS_DEVICE, NULL,
                      &request->handle);
}

static int give_offset(const struct node *node, struct drm_i915_gem_mmap_offset *request)
{
    const struct buffer *buffer = buffer_find(node, request->handle);
    request->offset = buffer ? buffer->offset : 0;
    return buffer ? 0 : ENOENT;
}

struct extent {
    uint64_t start, end;
    uint32_t handle;
};

static int by_start(const void *a, const void *b)
{
    return compare_u64(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

/* Each object is pinned whole where the list says, so Linux refuses a list in which two overlap. */
static int check_objects(const struct node *node, const struct drm_i915_gem_exec_object2 *list,
                         uint32_t count)
{
    struct extent *extents = need(calloc(count, sizeof *extents));
    int error = 0;
    for (uint32_t i = 0; i < count && !error; i++) {
        const struct buffer *buffer = buffer_find(node, list[i].handle);
        if (buffer)
            extents[i] =
                (struct extent){list[i].offset, list[i].offset + buffer->size, list[i].handle};
        else
            error = ENOENT;
    }
    qsort(extents, count, sizeof *extents, by_start);
    for (uint32_t i = 1; i < count && !error; i++) {
        /* For a copy engine, the driver lists its command buffer twice. */
        const bool is_repeated = extents[i].handle == extents[i - 1].handle;
        if (extents[i].start < extents[i - 1].end && !is_repeated) {
            (void)fprintf(stderr,
                          "fake_drm: an object at 0x%" PRIx64 " overlaps that from 0x%" PRIx64
                          " to 0x%" PRIx64 "\n",
                          extents[i].start, extents[i - 1].start, extents[i - 1].end);
            error = EINVAL;
        }
    }
    free(extents);
    return error;
}

static int execute(struct node *node, const struct drm_i915_gem_execbuffer2 *request)
{
    const struct drm_i915_gem_exec_object2 *list = POINTER(request->buffers_ptr);
    const int error = check_objects(node, list, request->buffer_count);
    if (error)
        return error;
    for (uint32_t i = 0; i < request->buffer_count; i++) {
        struct buffer *buffer = buffer_find(node, list[i].handle);
        if (buffer_back(node, buffer))
            return ENOMEM;
        bind_range(node, 0, list[i].offset, buffer->size, buffer_bytes(node, buffer));
    }
    const uint32_t batch = request->flags & I915_EXEC_BATCH_FIRST ? 0 : request->buffer_count - 1;
    queue_submit(node, (uint32_t)request->rsvd1, list[batch].offset + request->batch_start_offset,
                 0, 0);
    return 0;
}

int i915_ioctl(struct node *node, unsigned request, void *argument)
{
    static uint64_t ticks;
    struct drm_i915_gem_context_create_ext *new_context = argument;
    struct drm_i915_gem_create *plain = argument;
    struct drm_i915_gem_userptr *users = argument;
    switch (request) {
    case DRM_IOCTL_I915_GETPARAM:
        return give_parameter(node->card, argument);
    case DRM_IOCTL_I915_QUERY:
        return answer_query(node->card, argument);
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
        return give_context_parameter(node->card, argument);
    case DRM_IOCTL_I915_GEM_CREATE:
        return buffer_add(node, plain->size, false, NULL, &plain->handle);
    case DRM_IOCTL_I915_GEM_CREATE_EXT:
        return create_in_region(node, argument);
    case DRM_IOCTL_I915_GEM_USERPTR:
        return buffer_add(node, users->user_size, false, POINTER(users->user_ptr), &users->handle);
    case DRM_IOCTL_I915_GEM_MMAP_OFFSET:
        return give_offset(node, argument);
    case DRM_IOCTL_I915_GEM_EXECBUFFER2:
        return execute(node, argument);
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT:
        new_context->ctx_id = node->next_id++;
        queue_add(node, new_context->ctx_id, 0);
        return 0;
    case DRM_IOCTL_I915_GEM_CONTEXT_DESTROY:
        queue_drop(node, ((const struct drm_i915_gem_context_destroy *)argument)->ctx_id);
        return 0;
    case DRM_IOCTL_I915_GEM_VM_CREATE:
        ((struct drm_i915_gem_vm_control *)argument)->vm_id = node->next_id++;
        return 0;
    case DRM_IOCTL_I915_REG_READ:
        ((struct drm_i915_reg_read *)argument)->val = ticks += 1000;
        return 0;
    case DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM:
    case DRM_IOCTL_I915_GEM_VM_DESTROY:
    case DRM_IOCTL_I915_GEM_SET_DOMAIN:
    case DRM_IOCTL_I915_GEM_WAIT:
    case DRM_IOCTL_I915_GET_RESET_STATS:
        return 0;
    default:
        return EINVAL;
    }
}
