/* Finds the largest holders of an account. */
#include "common/account/holders.h"

static const char *module_of(const struct site *site)
{
    return site->frames && site->frames->count ? path_base(site->frames->items[0].module) : "";
}

/* Takes the modules one at a time, in the order of their names, so that it needs no table. */
void account_largest_holders(const struct account *account, bool by_peak, struct holder *largest,
                             size_t count)
{
    for (const char *done = "";;) {
        struct holder holder = {0};
        INTERVAL_FOR_ALL (const struct site, site, &account->sites) {
            const char *module = module_of(site);
            const int order = strcmp(module, done) <= 0 ? 1
                              : holder.module           ? strcmp(module, holder.module)
                                                        : -1;
            if (order < 0)
                holder = (struct holder){.module = module};
            holder.bytes += order <= 0 ? site->bytes : 0;
            holder.at_peak += order <= 0 ? account_bytes_at_peak(account, site) : 0;
        }
        if (!(done = holder.module))
            return;
        for (struct holder *place = largest; place < largest + count; place++) {
            if (by_peak
                    ? max_u64(holder.at_peak, holder.bytes) > max_u64(place->at_peak, place->bytes)
                    : holder.bytes > place->bytes) {
                const struct holder smaller = *place;
                *place = holder;
                holder = smaller;
            }
        }
    }
}

void account_largest_sites(const struct account *account, struct share *largest, size_t count)
{
    INTERVAL_FOR_ALL (const struct site, site, &account->sites) {
        struct share share = {site->frames, site->frames ? site->bytes : 0, site->count};
        for (struct share *place = largest; place < largest + count; place++) {
            if (share.bytes > place->bytes) {
                const struct share smaller = *place;
                *place = share;
                share = smaller;
            }
        }
    }
}
