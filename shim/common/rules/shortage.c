/* Weighs the evidence for each cause of a shortage, from the most certain down. */
#include "common/rules/shortage.h"

enum {
    CACHE_PERCENT = 8, /* of a card: the most freed memory that Intel's driver keeps for reuse */
    OWN_PERCENT = 3    /* allowed for the driver's own buffers */
};

/* A card that has room by what the process holds. The amounts are in bytes. */
struct evidence {
    uint64_t size, own;
    uint64_t taken, needed; /* by the process and by the call, both as the driver rounds */
    uint64_t used;          /* by the card's count; 0 if there is none to go by */
    uint64_t missing;       /* by that count, or else by what is taken */
    bool count_shows_room;
};

static struct evidence gather(const struct account *account, uint64_t asked)
{
    struct evidence evidence = {
        .size = account->card.size,
        .own = account->card.size / 100 * OWN_PERCENT,
        .taken = add_saturating(account_fixed_bytes(account), account->rounding),
        .needed = add_saturating(asked, card_rounding(&account->card, asked))};
    if (asked && account->card.rounding == ROUNDING_IN_POOLS) /* it may need a new one */
        evidence.needed = max_u64(evidence.needed, CARD_POOL_SIZE);
    /* Some kernels count nothing, or only what has been touched. */
    if (account->card_used >= account_fixed_bytes(account))
        evidence.used = account->card_used;
    evidence.missing = subtract_to_zero(
        add_saturating(max_u64(evidence.used, evidence.taken), evidence.needed), evidence.size);
    evidence.count_shows_room =
        evidence.used &&
        add_saturating(evidence.used, max_u64(evidence.needed, 1)) <= evidence.size;
    return evidence;
}

/* The openers are mostly other processes, whose closes cannot be seen. But a process that closes as
 * many handles as it shares is taken to have tidy peers, and a total that the card cannot be
 * holding proves that such memory does go back. */
static uint64_t left_to_openers(const struct evidence *evidence, const struct account *account,
                                uint64_t ipc_closes)
{
    const struct amount freed = account->freed_shared;
    const uint64_t most = subtract_to_zero(evidence->used ? evidence->used : evidence->size,
                                           account_fixed_bytes(account));
    return freed.count > ipc_closes && freed.bytes <= most + evidence->own ? freed.bytes : 0;
}

/* Whether `bytes` more would fill the card, are the better part of what it takes to, and would make
 * room if they went. */
static bool would_fill(const struct evidence *evidence, uint64_t wanted, uint64_t bytes)
{
    const uint64_t room = subtract_to_zero(evidence->size, wanted);
    const uint64_t at_most = add_saturating(bytes, evidence->own);
    const bool would_cure = !evidence->used || at_most >= evidence->missing;
    return bytes && !evidence->count_shows_room && at_most > room && bytes >= room / 2 &&
           would_cure;
}

static enum cause cause_beyond_holdings(struct finding *finding, const struct account *account,
                                        uint64_t asked, uint64_t ipc_closes)
{
    const struct evidence evidence = gather(account, asked);
    const uint64_t wanted = add_saturating(evidence.taken, evidence.needed);
    const uint64_t unrounded = account_fixed_bytes(account) + asked;
    const uint64_t missing = evidence.missing;
    finding->card_used = evidence.used;
    if (would_fill(&evidence, unrounded, account->rounding)) {
        finding->missing = missing ? missing : evidence.needed;
        return CAUSE_device_full_by_rounding;
    }
    if (would_fill(&evidence, wanted, left_to_openers(&evidence, account, ipc_closes))) {
        finding->freed_shared = account->freed_shared.bytes;
        return CAUSE_device_full_by_ipc;
    }
    finding->cached = min_u64(account->peak - account->bytes, evidence.size / 100 * CACHE_PERCENT);
    if (!evidence.used || !missing)
        return CAUSE_device_unexplained;
    finding->missing = missing;
    finding->elsewhere =
        subtract_to_zero(evidence.used, evidence.taken + account->migratable + account->borrowed +
                                            finding->cached + evidence.own);
    return finding->elsewhere ? CAUSE_device_full_by_count : CAUSE_device_full_by_driver;
}

void shortage_explain(struct finding *finding, const struct account *account, uint64_t asked,
                      uint64_t ipc_closes)
{
    const bool knows_card = account && account->card.size;
    if (knows_card) {
        finding->rounding = account->rounding;
        finding->missing = subtract_to_zero(add_saturating(account_fixed_bytes(account), asked),
                                            account->card.size);
    }
    if (finding->cause == CAUSE_device_memory_full && !finding->missing)
        finding->cause = knows_card ? cause_beyond_holdings(finding, account, asked, ipc_closes)
                                    : CAUSE_device_unexplained;
}
