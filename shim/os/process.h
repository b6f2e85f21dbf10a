/* Facts about the host process. */
#pragma once

#include "common/base/text.h"

/* Notes what the host may change later: its directory, and the path of its program. */
void process_capture(void);

/* Appends `path`, made absolute against the directory that the process started in. */
void process_put_path(struct text *text, const char *path);

extern char process_executable[PATH_MAX];

/* The command line, with a NUL after each word. Returns the length without the last one. */
size_t process_read_command(char *words, size_t size);

/* The rank that an MPI launcher gave this process, or -1. */
long process_rank(void);

/* Appends the name of the test under way, where the runner gives one. */
void process_put_test(struct text *text);

uint64_t process_time_ns(void);

/* As the environment names them: the user, and the job of Slurm or PBS. They may be empty. */
struct label process_user(void);
struct label process_job(void);
struct label process_host(void);
