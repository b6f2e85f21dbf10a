/* What a rule has to say about one call. It is data: wording.c turns it into a message, and the
 * log keeps all of it. */
#pragma once

#include "common/account/holders.h"
#include "common/contract/fields.h"
#include "common/contract/rules.h"
#include "common/contract/settings.h"
#include "common/driver/switch_state.h"
#include "common/finding/sentences.h"

enum number_kind {
    NUMBER_PLAIN,
    NUMBER_SIZE,
    NUMBER_ADDRESS,
    NUMBER_BUILD /* of a driver */
};

/* X(the log's key, kind). 0 means that it does not apply. `held_physical` is what the process holds
 * of the memory that the finding is about, less any `held_ordinary`. Elsewhere the code says
 * `physical_bytes` for physical objects alone, and `bytes` for an account. */
/* clang-format off */
#define FINDING_NUMBERS(X)                                                                         \
    X(seq, PLAIN) X(size, SIZE) X(offset, SIZE) X(device, ADDRESS) X(address, ADDRESS)             \
    X(physical, ADDRESS)                                                                           \
    X(page_size, SIZE) X(legal_size, SIZE) X(legal_address, ADDRESS) X(legal_offset, SIZE)         \
    X(granularity, SIZE) X(asked_size, SIZE)                                                       \
    X(query_seq, PLAIN) X(query_size, SIZE) X(query_answer, SIZE)                                  \
    X(conflict_seq, PLAIN) X(conflict_size, SIZE) X(conflict_address, ADDRESS)                     \
    X(held_reserved, SIZE) X(held_physical, SIZE) X(held_maps, PLAIN)                              \
    X(driver_build, BUILD) X(refusing_build, BUILD) X(device_memory, SIZE)                         \
    X(max_allocation, SIZE) X(added_bytes, SIZE) X(borrowed, SIZE) X(without_holder, SIZE)        \
    X(missing, SIZE) X(kernel_count, SIZE) X(driver_own, SIZE) X(freed_shared, SIZE) X(card_used, SIZE)    \
    X(elsewhere, SIZE) X(held_by_others, SIZE) X(held_ordinary, SIZE) X(sharers, PLAIN)            \
    X(follows_seq, PLAIN) X(held_pinned, SIZE) X(max_memory, SIZE)
/* clang-format on */
#define AS_MEMBER(name, kind) uint64_t name;
#define FINDING_NUMBER_COUNT (sizeof(struct {FINDING_NUMBERS(AS_MEMBER)}) / sizeof(uint64_t))

struct remedy {
    enum advice advice; /* ADVICE_NONE for a rule that no fix has to do with */
    enum fix_mode mode;
    uint64_t least_bytes; /* of device memory that the mode adds */
};

struct finding {
    enum rule_id rule;
    enum severity severity;
    bool is_unproven; /* an unknown driver accepted the call */
    enum cause cause;
    enum call_id call; /* CALL_COUNT for a bad access, which is no call */
    bool has_result;   /* false for a finding that comes before the driver */
    ze_result_t result;
    union {
        struct {
            FINDING_NUMBERS(AS_MEMBER)
        };
        uint64_t numbers[FINDING_NUMBER_COUNT];
    };
    bool has_account; /* it says who holds the memory that the call draws on */
    bool was_fatal;   /* the process failed after it, and no later allocation passed */
    bool is_of_host;  /* that is host memory */
    const char *card_name, *card_position, *card_number; /* NULL unless it is a device's */
    const char *card_pci;                                /* NULL unless its counts were asked for */
    struct holder holders[3];                            /* of most memory, largest first */
    struct held_path paths[PATHS_LISTED];
    struct remedy remedy;
    enum switch_state switch_state; /* that the remedy was chosen under */
    const char *accessor;           /* of a bad access: a kernel's name, or "a copy" */
    bool is_write;
    const void *query_stack; /* the id that came with the query, or of a bad access with the free */
};

static inline const char *finding_second_stack_title(const struct finding *finding)
{
    return finding->rule == RULE_BAD_ACCESS ? "Stack of the free" : "Stack of the query";
}

/* Describes each of `numbers`, for the log's writer, its reader and the sentences. */
extern const struct finding_number {
    enum field field;
    enum number_kind kind;
} finding_numbers[FINDING_NUMBER_COUNT];
