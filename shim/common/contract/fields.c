/* The names of the log's record types and keys. */
#include "common/contract/fields.h"

const char *const record_type_names[RECORD_TYPE_COUNT] = {
#define X(name) #name,
    RECORD_TYPES(X)
#undef X
};

const char *const field_names[FIELD_COUNT] = {
#define X(name) #name,
    FIELDS(X)
#undef X
};
