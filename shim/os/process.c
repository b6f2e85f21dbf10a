/* Reads the facts about a process from the kernel and the environment. */
#include "os/process.h"
#include "common/contract/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

static char first_directory[PATH_MAX];
char process_executable[PATH_MAX];

void process_capture(void)
{
    if (!getcwd(first_directory, sizeof first_directory))
        first_directory[0] = '\0';

    /* Without an interpreter, the kernel ran ld.so itself, and /proc names that. */
    if (!getauxval(AT_BASE) ||
        readlink("/proc/self/exe", process_executable, sizeof process_executable - 1) < 0) {
        struct text path = text_over(process_executable, sizeof process_executable);
        process_put_path(&path, program_invocation_name);
    }
}

void process_put_path(struct text *text, const char *path)
{
    if (path[0] != '/' && first_directory[0]) {
        text_puts(text, first_directory);
        text_putc(text, '/');
    }
    text_puts(text, path);
}

/* Where the dynamic linker was run by name, it and its options come before the program. */
static size_t drop_linker_words(char *words, size_t length)
{
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (strcmp(word, program_invocation_name) == 0) {
            length -= (size_t)(word - words);
            memmove(words, word, length + 1);
            break;
        }
    }
    return length;
}

size_t process_read_command(char *words, size_t size)
{
    const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    const ssize_t result = file < 0 ? -1 : read(file, words, size - 1);
    if (file >= 0)
        close(file);
    if (result <= 0) {
        struct text name = text_over(words, size);
        text_puts(&name, program_invocation_name);
        return name.length;
    }
    words[result] = '\0';
    size_t length = (size_t)result;
    while (length && !words[length - 1])
        length--;
    return getauxval(AT_BASE) ? length : drop_linker_words(words, length);
}

struct label process_host(void)
{
    struct label host = {"unknown"};
    (void)gethostname(host.chars, sizeof host.chars - 1);
    return host;
}

long process_rank(void)
{
    /* The innermost launcher first: torchrun inherits its node's number from mpiexec, and mpiexec
     * the SLURM_PROCID and PMIX_RANK of its Slurm task. */
    static const char *const names[] = {"RANK",     "PALS_RANKID", "OMPI_COMM_WORLD_RANK", "PMI_ID",
                                        "PMI_RANK", "PMIX_RANK",   "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = secure_getenv(names[i]);
        if (!value || *value < '0' || *value > '9')
            continue;
        char *end;
        const long rank = strtol(value, &end, 10);
        if (*end == '\0' && rank <= INT_MAX)
            return rank;
    }
    return -1;
}

/* The variable's value or, if it has none, `otherwise`. */
static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : otherwise;
}

/* Not getpwuid, which would load modules and may ask the network. */
struct label process_user(void)
{
    return label_of("%s",
                    variable_or("SLURM_JOB_USER", variable_or("USER", variable_or("LOGNAME", ""))));
}

struct label process_job(void)
{
    const char *array = variable_or("SLURM_ARRAY_JOB_ID", NULL);
    return array ? label_of("%s_%s", array, variable_or("SLURM_ARRAY_TASK_ID", ""))
                 : label_of("%s", variable_or("SLURM_JOB_ID", variable_or("PBS_JOBID", "")));
}

void process_put_test(struct text *text)
{
    /* "test_pool.py::test_large (call)": the last word is only the test's phase. */
    const char *name = secure_getenv("PYTEST_CURRENT_TEST");
    const char *phase = name ? strrchr(name, ' ') : NULL;
    name = name ? name : variable_or("LIT_CURRENT_TESTCASE", variable_or(TEST_VARIABLE, ""));
    text_put(text, name, phase && phase[1] == '(' ? (size_t)(phase - name) : strlen(name));
}

uint64_t process_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
