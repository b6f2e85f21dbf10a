/* The names of users. */
#pragma once

#include "common/base/text.h"

#include <sys/types.h>

/* The account's name, or else its number. */
struct label user_name(uid_t user);
