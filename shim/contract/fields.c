#include "contract/fields.h"

const char *const record_type_names[RECORD_TYPE_COUNT] = {"start", "call", "finding", "end"};

const char *const field_names[FIELD_COUNT] = {
#define X(name) #name,
    FIELDS(X)
#undef X
};
