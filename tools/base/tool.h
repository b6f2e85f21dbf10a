/* What every part of the command uses: memory, output, and the reading of binaries and sizes. */
#pragma once

#include "common/base/build_id.h"
#include "common/base/escape.h"
#include "common/base/interval.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* memory.c */

/* Zeroed. */
void *must_allocate(size_t size) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

#define must_copy(string) must_format("%s", string)

/* Returns `items` with room for one more than `count`; capacity follows from the count. */
void *must_extend(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Makes room for one more element, counts it, and is that element. */
#define APPEND(items, count)                                                                       \
    (*((items) = must_extend(items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++]))

/* On a pointer, or a text, that is to be freed when its scope ends. */
#define AUTO_FREE __attribute__((cleanup(free_pointer_at)))
void free_pointer_at(const void *variable);

/* A text that grows as needed; free its data. */
struct text text_growing(void);
#define SCRATCH_TEXT(name) AUTO_FREE struct text name = text_growing()

/* The node with this key, made of `size` zeroed bytes if it is new. */
void *node_for(struct interval_tree *tree, uint64_t key, size_t size, bool *is_new)
    __attribute__((returns_nonnull));

/* For qsort, over pointers to strings or over structures that start with one. */
int compare_strings(const void *first, const void *second);

/* output.c */

/* The statuses of `zealign report`; every subcommand uses STATUS_TROUBLE. */
enum status {
    STATUS_CLEAN = 0,
    STATUS_FINDINGS = 1,
    STATUS_TROUBLE = 2,
    STATUS_NO_CALLS = 3
};

/* One line on stderr, after "zealign: ". `give_up` then exits with STATUS_TROUBLE. */
void complain(const char *format, ...) PRINTF_LIKE(1);
#define give_up(...) (complain(__VA_ARGS__), exit(STATUS_TROUBLE))

/* As text_printf, with escape_visible for all but a newline that ends `format`. */
void put_visible(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Writes and frees `text`, to stdout if `path` is NULL; gives up if not all of it arrives. */
void write_output(struct text *text, const char *path);

/* As fork. The parent reads the child's standard output from `*output`, and closes that. */
pid_t fork_with_output(FILE **output);

/* elf_file.c */

struct elf_file {
    bool is_dynamic; /* it names an interpreter, which is what honours LD_PRELOAD */
    bool has_symbol_table;
    struct build_id build_id;
};

/* False unless `path` is a regular file in 64-bit ELF. */
bool elf_file_read(const char *path, struct elf_file *elf);

/* size_word.c */

/* Returns what is wrong with the word, or NULL. K, M, G and T, with or without "iB", are powers of
 * 1024; with a plain "B" they are powers of 1000, as in coreutils. A fraction rounds up. */
const char *size_word_parse(const char *word, uint64_t *size);
