/* Writes compact JSON into a text. A `key` is a trusted literal, or NULL for an element of an
 * array. */
#pragma once

#include "common/base/text.h"

void json_open(struct text *text, const char *key, char bracket);
#define json_close(text, bracket) text_putc(text, bracket)
void json_number(struct text *text, const char *key, uint64_t value);
void json_optional_number(struct text *text, const char *key, uint64_t value); /* left out if 0 */
void json_hex(struct text *text, const char *key, uint64_t value);
void json_bool(struct text *text, const char *key, bool value);
void json_string(struct text *text, const char *key, const char *value);
void json_optional_string(struct text *text, const char *key, const char *value); /* nor if "" */

/* An array whose elements `element` puts, for each index `i` from 0 while `goes_on` holds. */
#define JSON_ARRAY(text, key, goes_on, element)                                                    \
    do {                                                                                           \
        json_open(text, key, '[');                                                                 \
        for (size_t i = 0; (goes_on); i++)                                                         \
            element; /* NOLINT(bugprone-macro-parentheses) */                                      \
        json_close(text, ']');                                                                     \
    } while (0)

/* The same, where `members` puts the members of an object. */
#define JSON_OBJECTS(text, key, goes_on, members)                                                  \
    JSON_ARRAY(text, key, goes_on, (json_open(text, NULL, '{'), members, json_close(text, '}')))

/* A string known to need no escaping. */
void json_word(struct text *text, const char *key, const char *value);
