#include "report/symbols.h"

#include "report/elf_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BATCH = 2000,
    FIXED_ARGUMENTS = 3
};

struct batch {
    struct frame *frames[BATCH];
    size_t count;
    bool trusts_names;
};

/* No shell is involved: a module's path comes from a log, and may hold anything. */
static FILE *start_addr2line(const struct batch *batch, pid_t *child)
{
    char *arguments[FIXED_ARGUMENTS + BATCH + 1] = {
        must_copy("addr2line"), must_copy("-aCfi"),
        must_format("--exe=%s", batch->frames[0]->module)};
    /* A frame is a return address; the call is just before it. */
    for (size_t i = 0; i < batch->count; i++)
        arguments[FIXED_ARGUMENTS + i] = must_format("0x%" PRIx64, batch->frames[i]->offset - 1);

    int ends[2];
    FILE *output = NULL;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
        if (posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ) == 0)
            output = fdopen(ends[0], "r");
        if (!output)
            close(ends[0]);
        close(ends[1]);
        posix_spawn_file_actions_destroy(&actions);
    }
    for (char **argument = arguments; *argument; argument++)
        free(*argument);
    return output;
}

static void add_place(struct report *report, struct frame *frame, const char *function,
                      char *location, bool trusts_names)
{
    char *colon = strrchr(location, ':');
    struct place place = {.line = colon ? strtoull(colon + 1, NULL, 10) : 0};
    if (colon && place.line) {
        *colon = '\0';
        place.file = report_intern(report, location);
    }
    /* In a stripped binary addr2line names the nearest exported function, however far that is. */
    if (strcmp(function, "??") == 0 || (!place.file && !trusts_names))
        return;
    place.function = report_intern(report, function);
    frame->place_count -= frame->place_count == MOST_INLINED; /* the outermost always stays */
    frame->places[frame->place_count++] = place;
}

static bool read_line(FILE *stream, char **line, size_t *capacity)
{
    if (getline(line, capacity, stream) <= 0)
        return false;
    (*line)[strcspn(*line, "\n")] = '\0';
    return true;
}

/* Each address is echoed, then followed by a function and a location for each inlined level. */
static void resolve_batch(struct report *report, const struct batch *batch)
{
    pid_t child;
    FILE *output = start_addr2line(batch, &child);
    if (!output)
        return;
    char *function = NULL;
    char *location = NULL;
    size_t capacities[2] = {0};
    for (size_t seen = 0; read_line(output, &function, &capacities[0]);) {
        if (strncmp(function, "0x", 2) == 0)
            seen++;
        else if (read_line(output, &location, &capacities[1]) && seen && seen <= batch->count)
            add_place(report, batch->frames[seen - 1], function, location, batch->trusts_names);
    }
    free(function);
    free(location);
    (void)fclose(output);
    waitpid(child, NULL, 0);
}

void symbols_resolve(struct report *report)
{
    unsetenv("DEBUGINFOD_URLS"); /* a report does not wait on the network */
    INTERVAL_FOR_ALL (struct frame, first, &report->frames) {
        struct elf_facts facts;
        /* A binary that has been rebuilt since the run would give confident, wrong lines. */
        if (first->looked_up || !elf_file_read(first->module, &facts) ||
            (*first->build_id && strcmp(first->build_id, facts.build_id.hex) != 0))
            continue;
        struct batch batch = {.trusts_names = facts.has_symbol_table};
        for (struct frame *frame = first; frame && batch.count < BATCH;
             frame = interval_following(&report->frames, frame)) {
            if (frame->module == first->module && frame->build_id == first->build_id) {
                frame->looked_up = true;
                batch.frames[batch.count++] = frame;
            }
        }
        if (batch.count)
            resolve_batch(report, &batch);
    }
}
