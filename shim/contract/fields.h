/* The log's record types and keys, for its writer and its reader. docs/log-format.md has their
 * meaning. They are public: add, never rename. */
#pragma once

enum {
    LOG_FORMAT = 1
};

#define LOG_SUFFIX ".jsonl"

enum record_type {
    RECORD_TYPE_START,
    RECORD_TYPE_CALL,
    RECORD_TYPE_FINDING,
    RECORD_TYPE_END,
    RECORD_TYPE_COUNT
};

/* clang-format off */
#define FIELDS(X)                                                                                  \
    X(type) X(pid) X(time_ns) X(lost)                                                              \
    /* start */                                                                                    \
    X(format) X(host) X(rank) X(command) X(first_seq) X(version) X(loader_version)                 \
    X(driver_version) X(settings)                                                                  \
    /* call */                                                                                     \
    X(seq) X(tid) X(call) X(size) X(page_size) X(sent_size) X(added_bytes) X(asked_size) X(result) \
    X(context) X(device) X(address) X(hint) X(physical) X(offset) X(access) X(host_memory)         \
    X(origin_seq) X(pieces) X(withheld)                                                            \
    /* finding */                                                                                  \
    X(rule) X(severity) X(message) X(legal_size) X(query_seq) X(conflict_seq) X(remedy) X(stack)   \
    X(query_stack)                                                                                 \
    /* a stack's frame, with offset */                                                             \
    X(module) X(build_id)                                                                          \
    /* end */                                                                                      \
    X(calls)

enum field {
#define X(name) FIELD_##name,
    FIELDS(X)
#undef X
    FIELD_COUNT
};
/* clang-format on */

extern const char *const record_type_names[RECORD_TYPE_COUNT];
extern const char *const field_names[FIELD_COUNT];

#define KEY(name) (field_names[FIELD_##name])
