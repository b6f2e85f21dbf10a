/* Every rule. Its id and severity are public: add, never rename. */
#pragma once

#include "common/contract/calls.h"

/* When a rule is checked, and for which calls. */
#define BEFORE(calls) ((uint64_t)(calls)) /* for what may crash the driver */
#define PASSED(calls) ((uint64_t)(calls) << 16)
#define FAILED(calls) ((uint64_t)(calls) << 32)
#define UNEXPLAINED(calls) ((uint64_t)(calls) << 48) /* failed, with no other finding */
#define AFTER(calls) (PASSED(calls) | FAILED(calls))
#define AT_THE_END 0 /* of a log, by the tool */

#define SHORTAGES (BEFORE(ON(CREATE)) | PASSED(ON(CREATE)) | UNEXPLAINED(SIZED_CALLS))

/* X(enumerator, id, severity, its function in the core, when, its cause in a line) */
/* clang-format off */
#define RULES(X)                                                                                   \
    X(ONE_BYTE_QUERY, "one-byte-query", ERROR, check_one_byte_query, FAILED(SIZED_CALLS),          \
      "a refused size or address fits the answer to a 1-byte query")                               \
    X(WRONG_SIZE_QUERY, "wrong-size-query", ERROR, check_wrong_size_query, FAILED(SIZED_CALLS),    \
      "a refused size or address fits the page of a smaller size, which was queried")              \
    X(UNALIGNED_SIZE, "unaligned-size", ERROR, check_unaligned_size, FAILED(SIZED_CALLS),          \
      "a size is refused, and no query explains it")                                               \
    X(UNALIGNED_ADDRESS, "unaligned-address", ERROR, check_unaligned_address, FAILED(SIZED_CALLS), \
      "an address or offset is refused, and no query explains it")                                 \
    X(ONE_BYTE_RISK, "one-byte-risk", NOTE, check_one_byte_risk, PASSED(ON(CREATE)),               \
      "a 1-byte answer is in use; large sizes happen to be legal")                                 \
    X(FIX_REFUSED, "fix-refused", ERROR, check_fix_refused, FAILED(ON(MAP)),                       \
      "growing a map would not be safe")                                                           \
    X(MAPPED_TWICE, "mapped-twice", ERROR, check_mapped_twice, BEFORE(ON(MAP)),                    \
      "device memory is mapped at two addresses")                                                  \
    X(OVERLAP, "overlap", ERROR, check_overlap, AFTER(ON(MAP)), "a map lies over another")         \
    X(OUT_OF_BOUNDS, "out-of-bounds", ERROR, check_out_of_bounds,                                  \
      BEFORE(ON(MAP)) | AFTER(ON(MAP)), "a map passes its reservation or physical object")        \
    X(DESTROY_WHILE_MAPPED, "destroy-while-mapped", ERROR, check_destroy_while_mapped,             \
      BEFORE(ON(DESTROY) | ON(UNMAP)), "physical memory is destroyed before it is unmapped")       \
    X(FREE_MISMATCH, "free-mismatch", ERROR, check_free_mismatch, AFTER(ON(FREE)),                 \
      "a free has another size or address than its reservation, or repeats")                       \
    X(FREE_WHILE_MAPPED, "free-while-mapped", WARNING, check_free_while_mapped, PASSED(ON(FREE)),  \
      "a reservation is freed with maps in it")                                                    \
    X(PARTIAL_UNMAP, "partial-unmap", WARNING, check_partial_unmap, PASSED(ON(UNMAP)),             \
      "an unmap covers only part of a map")                                                        \
    X(OFFSET_IGNORED, "offset-ignored", ERROR, check_offset_ignored, PASSED(ON(MAP)),              \
      "this driver drops a map's offset, so the program gets other bytes")                         \
    X(UNMAP_INCOMPLETE, "unmap-incomplete", WARNING, check_unmap_incomplete, PASSED(ON(UNMAP)),    \
      "an unmap covers maps that this driver leaves in place")                                     \
    X(ACCESS_REMAPS, "access-remaps", ERROR, check_access_remaps, BEFORE(ON(SET_ACCESS)),          \
      "changing access makes this driver bind a map wrongly, or lose it")                          \
    X(BREAKS_ON_UPGRADE, "breaks-on-upgrade", WARNING, check_breaks_on_upgrade,                    \
      PASSED(SIZED_CALLS), "this driver accepts a call that a later release refuses")              \
    X(STALE_HANDLE, "stale-handle", ERROR, check_stale_handle, BEFORE(ON(MAP) | ON(DESTROY)),      \
      "a physical handle is used after it was destroyed")                                          \
    X(MEM_FREE_ON_MAP, "mem-free-on-map", ERROR, check_mem_free_on_map, BEFORE(MEM_FREE_CALLS),    \
      "zeMemFree is given a mapped address")                                                       \
    X(ALLOCATION_LIMIT, "allocation-limit", WARNING, check_allocation_limit, FAILED(ALLOC_CALLS),  \
      "an ordinary allocation is larger than the device allows")                                   \
    X(OUT_OF_MEMORY, "out-of-memory", WARNING, check_out_of_memory, SHORTAGES,                     \
      "memory or address space ran out, or more is held than the device has")                      \
    X(FIX_OUT_OF_MEMORY, "fix-out-of-memory", ERROR, check_fix_out_of_memory, SHORTAGES,           \
      "memory ran out, and the fix may be why")                                                    \
    X(CALL_FAILED, "call-failed", WARNING, check_call_failed, UNEXPLAINED(ALL_CALLS),              \
      "a call failed, and no other rule explains it")                                              \
    X(LEAK, "leak", NOTE, check_leak, AT_THE_END, "memory is still held when the log ends")
/* clang-format on */

enum rule_id {
#define X(id, name, severity, check, moments, summary) RULE_##id,
    RULES(X)
#undef X
    RULE_COUNT
};

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
    SEVERITY_COUNT
};

struct rule {
    const char *name;
    enum severity severity;
    const char *summary;
};

extern const struct rule rules[RULE_COUNT];
extern const char *const severity_names[SEVERITY_COUNT];

/* RULE_COUNT for a rule of a later release. */
enum rule_id rule_named(const char *name);

/* Whether `severity` is `least` or worse. */
bool severity_reaches(enum severity severity, enum severity least);
