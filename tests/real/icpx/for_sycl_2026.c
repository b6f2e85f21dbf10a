/* No compiler for SYCL 2026 is to be had. icpx 2025.3 compiles its headers, but describes each
 * device image with two members that libsycl.so.9 no longer has. Linked with --wrap, this takes
 * them out. */
#include <stdint.h>

struct image_head {
    uint16_t version;
    uint8_t kind, format;
    const char *target, *compile_options, *link_options;
};

struct image_tail {
    const void *binary[2], *entries[2], *properties[2];
};

struct old_image {
    struct image_head head;
    const char *manifest[2];
    struct image_tail tail;
};

struct new_image {
    struct image_head head;
    struct image_tail tail;
};

struct images {
    uint16_t version, count;
    void *items;
    const void *host_entries[2];
};

void real_register(struct images *images) __asm__("__real___sycl_register_lib");
void real_unregister(struct images *images) __asm__("__real___sycl_unregister_lib");
void wrap_register(const struct images *images) __asm__("__wrap___sycl_register_lib");
void wrap_unregister(const struct images *images) __asm__("__wrap___sycl_unregister_lib");

static struct new_image items[32];
static struct images converted;

void wrap_register(const struct images *images)
{
    const struct old_image *old = images->items;
    if (converted.items || images->count > sizeof items / sizeof *items)
        __builtin_trap();
    for (int i = 0; i < images->count; i++)
        items[i] = (struct new_image){old[i].head, old[i].tail};
    converted = *images;
    converted.items = items;
    real_register(&converted);
}

void wrap_unregister(const struct images *images)
{
    (void)images;
    real_unregister(&converted);
}
