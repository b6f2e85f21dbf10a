#include "analysis/source_places.h"

#include "base/memory.h"
#include "base/subprocess.h"
#include "log/lines.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOT_FOUND = 127,
    NAMES_AT_ONCE = 200
};

/* A command's words, or the lines that it printed. */
struct strings {
    char **items;
    size_t count;
};

static void strings_clear(struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct strings){0};
}

static struct strings command_of(const char *program, const char *options)
{
    struct strings command = {0};
    APPEND(command.items, command.count) = must_copy(program);
    APPEND(command.items, command.count) = must_copy(options);
    return command;
}

/* No shell is involved: a module's path comes from a log, and may hold anything. */
static _Noreturn void become(struct strings *command)
{
    APPEND(command->items, command->count) = NULL;
    unsetenv("LD_PRELOAD");
    unsetenv("DEBUGINFOD_URLS"); /* or it may wait on the network */
    unsetenv("LLVM_ADDR2LINE_OPTS");
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvp(command->items[0], command->items);
    _exit(NOT_FOUND);
}

/* Runs the command and clears it. Returns its wait status, or -1. */
static int run(struct strings *command, struct strings *printed)
{
    FILE *output;
    const pid_t child = fork_with_output(&output);
    if (child == 0)
        become(command);
    strings_clear(command);
    if (child < 0)
        return -1;
    struct lines lines = {.stream = output};
    for (const char *line; (line = lines_next(&lines));)
        APPEND(printed->items, printed->count) = must_copy(line);
    lines_close(&lines);
    (void)fclose(output);
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

/* "/src/build/../t.c" becomes "/src/t.c", by its text alone: the folders may be gone by now. */
static void tidy_path(char *path)
{
    char *kept = path + (*path == '/');
    char *end = kept;
    for (const char *part = end; *part;) {
        const size_t length = strcspn(part, "/") + (strchr(part, '/') != NULL);
        if (starts_with(part, "../") && end > kept) {
            for (end--; end > kept && end[-1] != '/';)
                end--;
        } else if (*part != '/' && !starts_with(part, "./")) {
            const bool leads_up = starts_with(part, "../");
            end = (char *)memmove(end, part, length) + length;
            kept = leads_up ? end : kept;
        }
        part += length;
    }
    *end = '\0';
}

static struct source_place place_of(size_t address, const char *function, const char *location)
{
    struct source_place place = {address, must_copy(function), must_copy(location), 0};
    char *colon = strrchr(place.file, ':');
    if (colon) {
        place.line = strtoull(colon + 1, NULL, 10);
        *colon = '\0';
    }
    tidy_path(place.file);
    return place;
}

/* LLVM spells C++ names in its own way, so GNU's c++filt spells them. */
static bool demangle(struct source_place *places, size_t count)
{
    struct strings command = command_of("c++filt", "--no-verbose");
    struct strings names = {0};
    APPEND(command.items, command.count) = must_copy("--");
    for (size_t i = 0; i < count; i++)
        APPEND(command.items, command.count) = must_copy(places[i].function);
    const bool is_done = run(&command, &names) == 0 && names.count == count;
    for (size_t i = 0; is_done && i < count; i++) {
        free(places[i].function);
        places[i].function = must_copy(names.items[i]);
    }
    strings_clear(&names);
    return is_done;
}

/* LLVM's always gives the symbol, such as "take.part.0". GNU's gives the name in the debug
 * information, "take", in C and for a C++ function that other units can call. */
static bool gnu_drops_suffix(const struct source_place *place)
{
    const char *name = place->function;
    const char *extension = strrchr(place->file, '.');
    if (!starts_with(name, "_Z"))
        return place->line && extension && strcmp(extension, ".c") == 0;
    return place->line && !starts_with(name, "_ZL") && !strstr(name, "_GLOBAL__N");
}

static bool name_as_gnu_does(struct source_places *places)
{
    for (size_t i = 0; i < places->count; i++)
        if (gnu_drops_suffix(&places->items[i]))
            places->items[i].function[strcspn(places->items[i].function, ".")] = '\0';
    for (size_t i = 0; i < places->count; i += NAMES_AT_ONCE)
        if (!demangle(places->items + i, min_u64(NAMES_AT_ONCE, places->count - i)))
            return false;
    return true;
}

/* Each address is echoed, then followed by a function and a location for each inlined level. */
struct source_places addr2line_ask(enum addr2line_kind kind, const char *binary,
                                   const uint64_t *addresses, size_t count)
{
    const bool is_gnu = kind == ADDR2LINE_OF_GNU;
    struct strings command =
        is_gnu ? command_of("addr2line", "-aCfi") : command_of("llvm-addr2line", "-afi");
    APPEND(command.items, command.count) = must_format("--exe=%s", binary);
    for (size_t i = 0; i < count; i++)
        APPEND(command.items, command.count) = must_format("0x%" PRIx64, addresses[i]);
    struct strings lines = {0};
    const int status = run(&command, &lines);

    struct source_places places = {.lacks_program = status == W_EXITCODE(NOT_FOUND, 0)};
    size_t seen = 0;
    for (size_t i = 0; i < lines.count; i++) {
        if (starts_with(lines.items[i], "0x"))
            seen++;
        else if (++i < lines.count && seen && seen <= count)
            APPEND(places.items, places.count) =
                place_of(seen - 1, lines.items[i - 1], lines.items[i]);
    }
    strings_clear(&lines);
    places.is_whole = status == 0 && seen == count && (is_gnu || name_as_gnu_does(&places));
    return places;
}

void source_places_clear(struct source_places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        free(places->items[i].function);
        free(places->items[i].file);
    }
    free(places->items);
    *places = (struct source_places){0};
}
