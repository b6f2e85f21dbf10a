/* Facts about the host process. */
#pragma once

#include "util/text.h"

/* Notes what the host may change later: its directory, and the file on descriptor 2. */
void process_capture(void);

/* Appends `path`, made absolute against the directory that the process started in. */
void process_put_path(struct text *text, const char *path);

const char *process_executable(void);
void process_put_command(struct text *text);
void process_put_host(struct text *text);

/* The rank that an MPI launcher gave this process, or -1. */
long process_rank(void);

/* False once the host has put a file of its own on descriptor 2. */
bool process_stderr_is_usable(void);

uint64_t process_time_ns(void);
