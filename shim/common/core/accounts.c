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

struct charge accounts_charge(struct interval_tree *accounts, const struct call *call)
{
    const size_t size = call->plan.sent_size;
    struct account *account =
        interval_find_or_add(accounts, accounts_key(call, call->host_memory), sizeof *account);
    if (!account)
        return (struct charge){0};
    const struct charge charge = {account, call->module ? holder_for(account, call->module) : NULL,
                                  max_u64(round_up(size, call->pages.large), size)};
    account->bytes += size;
    account->padding += size - call->size;
    account->rounded += charge.rounded;
    account->peak_rounded = max_u64(account->peak_rounded, account->rounded);
    if (charge.holder)
        charge.holder->bytes += size;
    return charge;
}

void accounts_refund(const struct charge *charge, size_t size, size_t sent_size)
{
    if (charge->account) {
        charge->account->bytes -= sent_size;
        charge->account->padding -= sent_size - size;
        charge->account->rounded -= charge->rounded;
    }
    if (charge->holder)
        charge->holder->bytes -= sent_size;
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
