/* Every rule's id and severity. Both are public: add, never rename. */
#pragma once

#define RULES(X)                                                                                   \
    X(ONE_BYTE_QUERY, "one-byte-query", ERROR,                                                     \
      "a refused size or address fits the answer to a 1-byte query")                               \
    X(WRONG_SIZE_QUERY, "wrong-size-query", ERROR,                                                 \
      "the same, after a query with another too-small size")                                       \
    X(UNALIGNED_SIZE, "unaligned-size", ERROR, "a size is refused, and no query explains it")      \
    X(UNALIGNED_ADDRESS, "unaligned-address", ERROR,                                               \
      "an address or offset is refused, and no query explains it")                                 \
    X(ONE_BYTE_RISK, "one-byte-risk", NOTE,                                                        \
      "a 1-byte answer is in use; large sizes happen to be legal")                                 \
    X(FIX_REFUSED, "fix-refused", ERROR, "growing a size would not be safe")                       \
    X(MAPPED_TWICE, "mapped-twice", ERROR, "device memory is mapped at two addresses")             \
    X(OVERLAP, "overlap", ERROR, "a map lies over another")                                        \
    X(OUT_OF_BOUNDS, "out-of-bounds", ERROR, "a map passes its reservation or physical object")    \
    X(DESTROY_WHILE_MAPPED, "destroy-while-mapped", ERROR,                                         \
      "physical memory is destroyed before it is unmapped")                                        \
    X(FREE_MISMATCH, "free-mismatch", ERROR, "a free has another size or address, or repeats")     \
    X(FREE_WHILE_MAPPED, "free-while-mapped", WARNING, "a reservation is freed with maps in it")   \
    X(PARTIAL_UNMAP, "partial-unmap", WARNING, "an unmap covers only part of a map")               \
    X(LEAK, "leak", NOTE, "memory is still held when the log ends")

enum rule_id {
#define X(id, name, severity, summary) RULE_##id,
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

/* NULL for a rule of a later release. */
const struct rule *rule_named(const char *name);
