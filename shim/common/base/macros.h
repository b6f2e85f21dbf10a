/* What the sources say to the compiler. */
#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* Keeps a rare case out of the way of healthy calls, whose cost is mostly that of fetching code. */
#define COLD __attribute__((cold, noinline))
/* For a function that every healthy call goes through: all but the cold code is inlined into it. */
#define HOT __attribute__((hot, flatten))
/* Stays one copy inside such a function, and keeps its locals out of its caller's frame. */
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))

/* POSIX lets functions and void * convert to each other; ISO C needs to be told. */
#define AS_FUNCTION(type, pointer) (__extension__(type)(pointer))
#define AS_POINTER(function) (__extension__(void *)(function))
