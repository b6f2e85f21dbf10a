/* A child process whose output the tool reads. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/* As fork. The parent reads the child's standard output from `*output`, and closes that. */
pid_t fork_with_output(FILE **output);
