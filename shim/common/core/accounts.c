#include "common/core/accounts.h"

static struct holder *holder_for(struct account *account, const char *module)
{
    struct holder *unused = NULL;
    for (struct holder *holder = account->holders;
         holder < account->holders + COUNT_OF(account->holders); holder++) {
        if (holder->module == module)
            return holder;
        unused = !unused && holder->bytes == 0 ? holder : unused;
    }
    if (unused)
        unused->module = module;
    return unused;
}

void accounts_recharge(struct charge *charge, uint64_t bytes, uint64_t size)
{
    const uint64_t padding = subtract_to_zero(bytes, size);
    if (charge->account) {
        charge->account->bytes += bytes - charge->bytes;
        charge->account->padding += padding - charge->padding;
    }
    if (charge->holder)
        charge->holder->bytes += bytes - charge->bytes;
    charge->bytes = bytes;
    charge->padding = padding;
}

struct charge accounts_charge(struct interval_tree *accounts, const struct call *call)
{
    struct account *account =
        interval_find_or_add(accounts, accounts_key(call, call->host_memory), sizeof *account);
    struct charge charge = {.account = account,
                            .rounded =
                                max_u64(round_up(call->size, call->pages.large), call->size)};
    if (account) {
        charge.holder = call->module ? holder_for(account, call->module) : NULL;
        account->objects++;
        account->rounded += charge.rounded;
        account->peak_rounded = max_u64(account->peak_rounded, account->rounded);
    }
    accounts_recharge(&charge, call->plan.sent_size, call->size);
    return charge;
}

void accounts_refund(const struct charge *charge)
{
    struct charge ended = *charge;
    accounts_recharge(&ended, 0, 0);
    if (charge->account) {
        charge->account->objects--;
        charge->account->rounded -= charge->rounded;
    }
}

void accounts_largest_holders(const struct account *account, struct holder *largest, size_t count)
{
    for (size_t i = 0; i < COUNT_OF(account->holders); i++) {
        struct holder holder = account->holders[i];
        for (size_t place = 0; place < count; place++) {
            if (holder.bytes > largest[place].bytes) {
                const struct holder smaller = largest[place];
                largest[place] = holder;
                holder = smaller;
            }
        }
    }
}
