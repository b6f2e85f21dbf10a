/* The log's record types and keys, for its writer and its reader. docs/log-format.md has their
 * meaning. They are public: add, never rename. */
#pragma once

enum {
    LOG_FORMAT = 1,
    HOLDERS_LOGGED = 6,    /* in a memory record */
    PATHS_LISTED = 32,     /* in a memory record, and in a finding */
    PROGRESS_IN_FULL = 32, /* calls of a process, each of which gets a progress record */
    STEPS_OF_A_CARD = 128, /* a new peak, or a fall, by one of these gets a memory record */
    STEPS_OF_A_PEAK = 16,  /* so does a new peak by one of these, if that is LEAST_STEP or more */
    LEAST_STEP = 1 << 20,
    MOST_FOR_FALLS = 500, /* records of one account, after which a fall or a failure gets none */
    FINDINGS_IN_FULL = 8  /* at one call path, in one test; later ones are counted */
};

/* clang-format off */
#define RECORD_TYPES(X)                                                                            \
    X(start) X(driver) X(call) X(finding) X(fix) X(kernel) X(count) X(end) X(site) X(memory) \
    X(outcome) X(clue) X(progress) X(run)

enum record_type {
#define X(name) RECORD_##name,
    RECORD_TYPES(X)
#undef X
    RECORD_TYPE_COUNT
};

#define FIELDS(X)                                                                                  \
    X(type) X(pid) X(time_ns) X(record) X(lost)                                                    \
    /* start and driver */                                                                         \
    X(format) X(host) X(rank) X(command) X(first_seq) X(version) X(loader_version)                 \
    X(driver_version) X(settings) X(drivers) X(name) X(sycl_runtime) X(before_calls) \
    X(program) X(script) X(executable) X(uid) X(user) X(job)                            \
    /* call */                                                                                     \
    X(seq) X(tid) X(call) X(size) X(page_size) X(sent_size) X(added_bytes) X(asked_size) X(result) \
    X(context) X(device) X(address) X(hint) X(physical) X(offset) X(access) X(host_memory)         \
    X(origin_seq) X(pieces) X(withheld) X(after_teardown) X(created_bytes) X(seen_size) X(averted)                                       \
    /* finding */                                                                                  \
    X(rule) X(severity) X(message) X(legal_size) X(query_seq) X(conflict_seq) X(remedy) X(stack)   \
    X(query_stack) X(cause) X(advice) X(cost_bytes) X(legal_address) X(legal_offset)               \
    X(granularity) X(query_size) X(query_answer) X(conflict_size) X(conflict_address)              \
    X(held_reserved) X(held_physical) X(held_maps) X(driver_build) X(refusing_build)               \
    X(device_memory) X(max_allocation) X(holders) X(bytes) X(test) X(site) X(unproven) \
    X(borrowed) X(without_holder) X(position) X(sites) X(peak) X(allocations) \
    X(follows_seq) X(no_switch) X(accessor) X(is_write) X(reason)                         \
    /* memory, and findings about it */                                                            \
    X(card) X(identity) X(paths) X(peak_count) X(growing) X(ordinary) X(least) X(source)       \
    X(refusing) X(forked) X(shortened) X(missing) X(freed_shared) X(last) X(last_count)            \
    X(card_used) X(elsewhere) X(held_by_others) X(held_ordinary) X(sharers) X(serial)              \
    X(kernel_count) X(driver_own) X(held_pinned) X(max_memory) X(pci) X(alive_ns)                  \
    /* a stack's frame, with offset */                                                             \
    X(module) X(build_id) X(function) X(file) X(line)                                              \
    /* fix, count and end */                                                                       \
    X(mode) X(count) X(calls) X(rewritten_calls) X(peak_reserved) X(peak_physical) X(peak_added) \
    /* end and outcome */                                                                          \
    X(status) X(signal)                                                                            \
    /* run */                                                                                      \
    X(processes) X(forbids_fix) X(gaps)

enum field {
#define X(name) FIELD_##name,
    FIELDS(X)
#undef X
    FIELD_COUNT
};
/* clang-format on */

extern const char *const record_type_names[RECORD_TYPE_COUNT];
extern const char *const field_names[FIELD_COUNT];

/* A literal, so that its length is known where a record is put together. */
#define KEY(name) (FIELD_##name < FIELD_COUNT ? #name : "")
