/* Queues of batches. A batch runs as it is submitted; one that has to wait is left to a thread. */
#include "fake_drm.h"

#include <unistd.h>

enum {
    /* The driver's ring buffers never end, and must not keep the lock. */
    STEPS_AT_A_TIME = 100000,
    POLL_MICROSECONDS = 200
};

struct job {
    struct job *next;
    uint64_t address, fence, value;
};

struct queue {
    struct queue *next;
    uint32_t id;
    struct streamer streamer;
    struct job *jobs;
};

static struct queue *queues;

static void drop_first_job(struct queue *queue)
{
    struct job *job = queue->jobs;
    queue->jobs = job->next;
    free(job);
}

static void advance(struct queue *queue)
{
    for (int left = STEPS_AT_A_TIME; left && queue->jobs; left--) {
        struct job *job = queue->jobs;
        const enum progress progress = streamer_step(&queue->streamer, &job->address);
        if (progress == PROGRESS_BLOCKED)
            return;
        if (progress == PROGRESS_ENDED) {
            if (job->fence)
                streamer_store(&queue->streamer, job->fence, job->value, sizeof job->value);
            drop_first_job(queue);
        }
    }
}

static void *poll_queues(void *unused)
{
    for (;; usleep(POLL_MICROSECONDS)) {
        pthread_mutex_lock(&kernel_lock);
        for (struct queue *queue = queues; queue; queue = queue->next)
            advance(queue);
        pthread_mutex_unlock(&kernel_lock);
    }
    return unused;
}

static struct queue **link_to(const struct node *node, uint32_t id)
{
    struct queue **link = &queues;
    while (*link && ((*link)->streamer.node != node || (*link)->id != id))
        link = &(*link)->next;
    return link;
}

void queue_add(const struct node *node, uint32_t id, uint32_t space)
{
    struct queue *queue = need(malloc(sizeof *queue));
    *queue = (struct queue){.next = queues, .id = id, .streamer = {.node = node, .space = space}};
    queues = queue;
}

void queue_drop(const struct node *node, uint32_t id)
{
    struct queue **link = link_to(node, id);
    struct queue *queue = *link;
    if (!queue)
        return;
    *link = queue->next;
    while (queue->jobs)
        drop_first_job(queue);
    free(queue);
}

void queue_submit(const struct node *node, uint32_t id, uint64_t batch, uint64_t fence,
                  uint64_t value)
{
    static bool is_polling;
    struct queue *queue = *link_to(node, id);
    if (!queue)
        return;
    struct job **last = &queue->jobs;
    while (*last)
        last = &(*last)->next;
    *last = need(malloc(sizeof **last));
    **last = (struct job){NULL, batch, fence, value};
    advance(queue);

    pthread_t thread;
    if (queue->jobs && !is_polling && pthread_create(&thread, NULL, poll_queues, NULL) != 0)
        abort();
    is_polling |= queue->jobs != NULL;
}
