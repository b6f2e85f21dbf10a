/* The structures of Level Zero that the oldest headers lack. A test compares them with the newest.
 */
#pragma once

#include <level_zero/ze_api.h>

#define TYPE_IP_VERSION ((ze_structure_type_t)0x1000f)
#define TYPE_LARGEST_GROUP ((ze_structure_type_t)0x10013)
#define TYPE_COUNTER_POOL ((ze_structure_type_t)0x20014)
#define TYPE_MUTABLE_PROPERTIES ((ze_structure_type_t)0x20015)
#define TYPE_MUTABLE_LIST ((ze_structure_type_t)0x20016)
#define TYPE_MUTABLE_ARGUMENT ((ze_structure_type_t)0x20019)
#define TYPE_MUTABLE_GROUP_COUNT ((ze_structure_type_t)0x2001a)
#define TYPE_MUTABLE_GROUP_SIZE ((ze_structure_type_t)0x2001b)
#define TYPE_MUTABLE_OFFSET ((ze_structure_type_t)0x2001c)
#define TYPE_INIT_DRIVERS ((ze_structure_type_t)0x20021)
#define TYPE_COOPERATIVE ((ze_structure_type_t)0x20036)

enum {
    DRIVER_TYPE_GPU = 1 << 0,
    QUEUE_IN_ORDER = 1 << 1,
    LIST_IN_ORDER = 1 << 3,
    COUNTER_FOR_IMMEDIATE = 1 << 0, /* the kinds of list that may signal a counter-based event */
    COUNTER_FOR_RECORDED = 1 << 1,
    MUTABLE_ARGUMENTS = 1 << 0,
    MUTABLE_KERNEL = 1 << 6,
    MUTABLE_ALL = (1 << 7) - 1 /* arguments, sizes, offset, events and the kernel */
};

/* Serves for each descriptor that holds only flags. */
struct flags_desc {
    ze_base_desc_t base;
    uint32_t flags;
};

struct ip_version {
    ze_base_desc_t base;
    uint32_t version;
};

struct largest_group {
    ze_base_desc_t base;
    uint32_t items;
};

struct counter_event_desc {
    ze_base_desc_t base;
    uint32_t flags;
    ze_event_scope_flags_t signal, wait;
};

struct mutable_properties {
    ze_base_desc_t base;
    uint32_t list_flags, command_flags;
};

/* Begins each change to a recorded launch. */
struct mutation {
    ze_base_desc_t base;
    uint64_t command;
};

struct mutable_argument {
    struct mutation mutation;
    uint32_t index;
    size_t size;
    const void *value;
};

struct mutable_group_count {
    struct mutation mutation;
    const ze_group_count_t *groups;
};

/* For the group's size, and for the offset. */
struct mutable_axes {
    struct mutation mutation;
    uint32_t of[3];
};

struct group_size {
    uint32_t of[3];
};

struct cooperative_desc {
    ze_base_desc_t base;
    ze_bool_t is_cooperative;
};
