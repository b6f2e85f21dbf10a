/* Every rule. Its id and severity are public: add, never rename. */
#pragma once

#include "common/base/text.h"

/* X(enumerator, id, severity, its cause in a line) */
/* clang-format off */
#define RULES(X)                                                                                   \
    X(ONE_BYTE_QUERY, "one-byte-query", ERROR,                                                     \
      "a refused size or address fits the answer to a 1-byte query")                               \
    X(WRONG_SIZE_QUERY, "wrong-size-query", ERROR,                                                 \
      "a refused size or address fits the page of a smaller size, which was queried")              \
    X(UNALIGNED_SIZE, "unaligned-size", ERROR, "a size is refused, and no query explains it")      \
    X(UNALIGNED_ADDRESS, "unaligned-address", ERROR,                                               \
      "an address or offset is refused, and no query explains it")                                 \
    X(ONE_BYTE_RISK, "one-byte-risk", NOTE,                                                        \
      "sizes rest on a 1-byte query, and so far happen to be legal")                               \
    X(FIX_REFUSED, "fix-refused", ERROR, "the fix cannot serve this call safely")                   \
    X(MAPPED_TWICE, "mapped-twice", ERROR, "device memory is mapped at two addresses")             \
    X(OVERLAP, "overlap", ERROR, "a map lies over another")                                        \
    X(OUT_OF_BOUNDS, "out-of-bounds", ERROR, "a map passes its reservation or physical object")    \
    X(DESTROY_WHILE_MAPPED, "destroy-while-mapped", ERROR,                                         \
      "physical memory is destroyed before it is unmapped")                                        \
    X(FREE_MISMATCH, "free-mismatch", ERROR,                                                       \
      "a free has another size or address than its reservation, or repeats")                       \
    X(FREE_WHILE_MAPPED, "free-while-mapped", WARNING, "a reservation is freed with maps in it")   \
    X(PARTIAL_UNMAP, "partial-unmap", WARNING, "an unmap covers only part of a map")               \
    X(OFFSET_IGNORED, "offset-ignored", ERROR,                                                     \
      "this driver drops a map's offset, so the program gets other bytes")                         \
    X(UNMAP_INCOMPLETE, "unmap-incomplete", WARNING,                                               \
      "an unmap covers maps that this driver leaves in place")                                     \
    X(ACCESS_REMAPS, "access-remaps", ERROR,                                                       \
      "changing access makes this driver bind a map wrongly, or lose it")                          \
    X(BREAKS_ON_UPGRADE, "breaks-on-upgrade", WARNING,                                             \
      "this driver accepts a call that a later release refuses")                                   \
    X(STALE_HANDLE, "stale-handle", ERROR, "a physical handle is used after it was destroyed")     \
    X(MEM_FREE_ON_MAP, "mem-free-on-map", ERROR, "zeMemFree is given a mapped address")            \
    X(ADDRESS_TAKEN, "address-taken", ERROR,                                                       \
      "a map of host memory is about to replace memory that is in other use")                      \
    X(ALLOCATION_LIMIT, "allocation-limit", WARNING,                                               \
      "an ordinary allocation is larger than the device allows")                                   \
    X(OUT_OF_MEMORY, "out-of-memory", WARNING,                                                     \
      "memory or address space ran out, or a card is overfull")                      \
    X(FIX_OUT_OF_MEMORY, "fix-out-of-memory", ERROR, "memory ran out, and the fix may be why")     \
    X(CALL_FAILED, "call-failed", WARNING, "a call failed, and no other rule explains it")         \
    X(BAD_ACCESS, "bad-access", ERROR, "a kernel or a copy touched memory that it may not")        \
    X(OVER_BUDGET, "over-budget", ERROR, "a card's peak is above --max-memory")                    \
    X(GROWTH, "growth", NOTE, "a site was still growing when the work ended")                      \
    X(LEAK, "leak", NOTE, "memory is still held when the log ends")
/* clang-format on */

enum rule_id {
#define X(id, name, severity, summary) RULE_##id,
    RULES(X)
#undef X
    RULE_COUNT
};

/* From the mildest to the worst. */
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

/* Four rules are about a refused size or address, and differ only in what is blamed, which can
 * depend on the order of a suite's tests. This gives those one name, and any other rule its own. */
#define RULE_FAMILY "misaligned"
const char *rule_family(const char *name);
