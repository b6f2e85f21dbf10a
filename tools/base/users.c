#include "base/users.h"

#include "base/map.h"

#include <pwd.h>

/* An audit has many logs of few users, and each look-up may ask the network. */
struct label user_name(uid_t user)
{
    static struct map names;
    bool is_new;
    struct label *name = map_find_or_add(&names, NUMBER_KEY(user), sizeof *name, &is_new);
    const struct passwd *account = is_new ? getpwuid(user) : NULL;
    if (is_new)
        *name = account ? label_of("%s", account->pw_name) : label_of("%u", user);
    return *name;
}
