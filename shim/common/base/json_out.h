/* Writes compact JSON. `key` is a trusted literal, or NULL for an array's element. */
#pragma once

#include "common/base/text.h"

void json_open(struct text *text, const char *key, char bracket);
void json_close(struct text *text, char bracket);
void json_number(struct text *text, const char *key, uint64_t value);
void json_optional_number(struct text *text, const char *key, uint64_t value); /* left out if 0 */
void json_hex(struct text *text, const char *key, uint64_t value);
void json_bool(struct text *text, const char *key, bool value);
void json_string(struct text *text, const char *key, const char *value);
void json_optional_string(struct text *text, const char *key, const char *value); /* nor if "" */

/* A string known to need no escaping. */
void json_word(struct text *text, const char *key, const char *value);
