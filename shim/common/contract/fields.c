/* The names of the log's record types and keys. */
#include "common/contract/fields.h"

#define NAME(name) #name,
const char *const record_type_names[RECORD_TYPE_COUNT] = {RECORD_TYPES(NAME)};
const char *const field_names[FIELD_COUNT] = {FIELDS(NAME)};
