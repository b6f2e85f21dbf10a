/* Runs the rules over a call, and hands on what they find. */
#pragma once

#include "finding.h"
#include "ledger.h"
#include "util/pages.h"

struct evidence {
    const struct call *call;
    const struct ledger_view *view;
    const struct page_source *pages;
    enum fix_mode fix;
};

enum phase {
    BEFORE_DRIVER, /* for what may crash it */
    AFTER_DRIVER
};

void judge_call(enum phase phase, const struct evidence *evidence,
                void (*report)(const struct finding *finding));

/* A check returns true when it has filled in the finding's rule and message; else it leaves the
 * finding alone. */
bool check_refused_size(const struct evidence *evidence, struct finding *finding);
bool check_one_byte_risk(const struct evidence *evidence, struct finding *finding);
bool check_fix_refused(const struct evidence *evidence, struct finding *finding);
bool check_mapped_twice(const struct evidence *evidence, struct finding *finding);
bool check_overlap(const struct evidence *evidence, struct finding *finding);
bool check_past_the_end(const struct evidence *evidence, struct finding *finding);
bool check_unreserved(const struct evidence *evidence, struct finding *finding);
bool check_destroy_while_mapped(const struct evidence *evidence, struct finding *finding);
bool check_free_mismatch(const struct evidence *evidence, struct finding *finding);
bool check_free_while_mapped(const struct evidence *evidence, struct finding *finding);
bool check_partial_unmap(const struct evidence *evidence, struct finding *finding);

/* "zeVirtualMemMap of 65536 bytes (64 KiB) at 0x7f0000000000" */
void finding_put_call(struct finding *finding);

/* "the map of 64 KiB at 0x7f0000000000 (call 4)", which becomes the finding's conflict. */
void finding_put_conflict(struct finding *finding, const char *kind, const struct extent *object);
