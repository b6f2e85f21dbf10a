#include "analysis/outcome.h"

#include "base/memory.h"
#include "base/output.h"
#include "common/base/json_out.h"
#include "log/json_in.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct outcome outcome_of(int wait_status)
{
    const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    return (struct outcome){true, signal ? 128 + signal : WEXITSTATUS(wait_status), signal};
}

struct outcome outcome_read(const struct record *record)
{
    return (struct outcome){json_is_number(VALUE(status)), (int)min_u64(NUMBER(status), INT_MAX),
                            (int)min_u64(NUMBER(signal), INT_MAX)};
}

void outcome_open_record(struct text *line, enum record_type type)
{
    text_cut(line, 0);
    json_open(line, NULL, '{');
    json_word(line, KEY(type), record_type_names[type]);
}

void outcome_append_record(struct text *line, const char *log, uint64_t pid)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    json_number(line, KEY(pid), pid);
    json_number(line, KEY(time_ns), (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    text_puts(line, "}\n");
    const int file = open(log, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    if (write(file, line->data, line->length) < 0)
        complain("cannot add the run's outcome to %s: %s", log, strerror(errno));
    close(file);
}

void outcome_append(const char *log, uint64_t pid, struct outcome outcome, uint64_t alive_ns)
{
    SCRATCH_TEXT(line);
    outcome_open_record(&line, RECORD_outcome);
    json_number(&line, KEY(status), (uint64_t)outcome.status);
    json_optional_number(&line, KEY(signal), (uint64_t)outcome.signal);
    json_optional_number(&line, KEY(alive_ns), alive_ns);
    outcome_append_record(&line, log, pid);
}
