/* The one copy of the state. */
#include "live/state.h"

struct ledger state_ledger;
struct history state_history;
atomic_bool state_has_padding;
