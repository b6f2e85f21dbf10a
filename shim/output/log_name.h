/* Turns ZEALIGN_LOG into this process's file name. */
#pragma once

#include "common/base/text.h"

/* Appends an absolute path. Returns what is wrong with the setting, or NULL. `generated` is set
 * when the last part of the path is of our making rather than spelt out by the user. */
const char *log_name_expand(const char *setting, struct text *path, bool *generated);

/* Appends `path` with a number before its extension, for when the name is taken. */
void log_name_number(struct text *numbered, const char *path, unsigned number);

/* A number above `taken` under which there is no such file, found in logarithmic time. `scratch` is
 * left empty. */
unsigned log_name_free_number(struct text *scratch, const char *path, unsigned taken);
