/* Walks a batch: it obeys jumps, semaphores and stores, the copies and fills of the Xe2 and
 * Xe-HPC copy engines, and an Arc A770's copies. A kernel is marked as finished without being run.
 */
#include "fake_drm.h"

#include <inttypes.h>

/* A command's first word holds its client in the top three bits, and then these. */
enum client {
    CLIENT_MEMORY_INTERFACE = 0,
    CLIENT_COPY = 2
};

enum opcode {
    BATCH_END = 0x0a,
    FIRST_WITH_LENGTH = 0x10,
    SEMAPHORE_WAIT = 0x1c,
    STORE_DATA = 0x20,
    LOAD_REGISTERS = 0x22,
    STORE_REGISTER = 0x24,
    FLUSH = 0x26,
    LOAD_REGISTER_FROM_MEMORY = 0x29,
    COPY_REGISTER = 0x2a,
    COPY_WORD = 0x2e,
    ATOMIC = 0x2f,
    BATCH_START = 0x31,
    BLOCK_COPY = 0x41,
    MEMORY_COPY = 0x5a,
    MEMORY_SET = 0x5b,
    COMPUTE_WALKER = 0x7208,
    PIPE_CONTROL = 0x7a00
};

static uint32_t ticks = 100;

static uint32_t bits(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

static uint64_t wide(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

/* An address with nothing bound is reported, and leaves the rest alone. */
static bool transfer(const struct streamer *streamer, uint64_t address, void *host, uint64_t size,
                     bool writes)
{
    for (uint64_t done = 0, room; done < size; done += room) {
        char *device = translate(streamer->node, streamer->space, address + done, &room);
        if (!device) {
            (void)fprintf(stderr, "fake_drm: fault at 0x%" PRIx64 "\n", address + done);
            return false;
        }
        room = min_u64(room, size - done);
        char *here = (char *)host + done;
        memcpy(writes ? device : here, writes ? here : device, room);
    }
    return true;
}

void streamer_store(const struct streamer *streamer, uint64_t address, uint64_t value, size_t size)
{
    transfer(streamer, address & ~UINT64_C(3), &value, size, true);
}

static uint64_t load(const struct streamer *streamer, uint64_t address, size_t size)
{
    uint64_t value = 0;
    transfer(streamer, address & ~UINT64_C(3), &value, size, false);
    return value;
}

static uint32_t *register_at(struct streamer *streamer, uint32_t offset)
{
    return &streamer->registers[offset / 4 % COUNT_OF(streamer->registers)];
}

/* Operation 1 stores the value; the others store the time. */
static void post_sync(const struct streamer *streamer, uint32_t operation, const uint32_t *words)
{
    if (operation)
        streamer_store(streamer, wide(words) & ~UINT64_C(7),
                       operation == 1 ? wide(words + 2) : ++ticks, 8);
}

static uint32_t length_of(uint32_t head)
{
    if (head >> 29 != CLIENT_MEMORY_INTERFACE)
        return head >> 27 == 0xd ? 1 : bits(head, 0, 8) + 2;
    return head >> 23 < FIRST_WITH_LENGTH ? 1 : bits(head, 0, head >> 23 == FLUSH ? 6 : 8) + 2;
}

static bool semaphore_is_open(struct streamer *streamer, const uint32_t *words)
{
    const uint64_t have = bits(words[0], 16, 1) ? *register_at(streamer, words[2])
                                                : load(streamer, wide(words + 2), 4);
    const uint64_t want = words[1];
    const bool holds[8] = {have > want,  have >= want, have < want,
                           have <= want, have == want, have != want};
    return holds[bits(words[0], 12, 3)];
}

static void run_atomic(const struct streamer *streamer, const uint32_t *words)
{
    enum {
        MOVE = 4,
        INCREMENT,
        DECREMENT
    };
    const uint32_t operation = bits(words[0], 8, 5);
    const size_t size = bits(words[0], 19, 2) ? 8 : 4;
    const uint64_t given = words[3] | (uint64_t)words[5] << 32;
    const uint64_t old = operation == MOVE ? 0 : load(streamer, wide(words + 1), size);
    const uint64_t change = operation == INCREMENT   ? 1
                            : operation == DECREMENT ? UINT64_MAX
                                                     : given;
    streamer_store(streamer, wide(words + 1), old + change, size);
}

static void move_words(struct streamer *streamer, const uint32_t *words, uint32_t length)
{
    switch (words[0] >> 23) {
    case STORE_DATA:
        streamer_store(streamer, wide(words + 1), wide(words + 3), bits(words[0], 21, 1) ? 8 : 4);
        break;
    case LOAD_REGISTERS:
        for (uint32_t i = 1; i + 1 < length; i += 2)
            *register_at(streamer, words[i]) = words[i + 1];
        break;
    case STORE_REGISTER: { /* one that was never loaded is a clock */
        const uint32_t value = *register_at(streamer, words[1]);
        streamer_store(streamer, wide(words + 2), value ? value : ++ticks, 4);
        break;
    }
    case FLUSH:
        post_sync(streamer, bits(words[0], 14, 2), words + 1);
        break;
    case LOAD_REGISTER_FROM_MEMORY:
        *register_at(streamer, words[1]) = (uint32_t)load(streamer, wide(words + 2), 4);
        break;
    case COPY_REGISTER:
        *register_at(streamer, words[2]) = *register_at(streamer, words[1]);
        break;
    case COPY_WORD:
        streamer_store(streamer, wide(words + 1), load(streamer, wide(words + 3), 4), 4);
        break;
    case ATOMIC:
        run_atomic(streamer, words);
        break;
    default:
        break;
    }
}

static void copy_or_fill(const struct streamer *streamer, const uint32_t *words)
{
    const bool fills = bits(words[0], 22, 7) == MEMORY_SET;
    if (!fills && bits(words[0], 22, 7) != MEMORY_COPY)
        return;
    const uint64_t width = bits(words[1], 0, 24) + 1;
    const uint64_t rows = bits(words[0], 17, 2) ? bits(words[2], 0, 18) + 1 : 1;
    const uint64_t source_pitch = bits(words[3], 0, 18) + 1;
    const uint64_t target_pitch = fills ? source_pitch : bits(words[4], 0, 18) + 1;
    const uint64_t target = wide(words + (fills ? 4 : 7));
    char *row = memset(need(malloc(width)), (int)(words[6] >> 24), width);
    for (uint64_t y = 0; y < rows; y++)
        if (!(fills || transfer(streamer, wide(words + 5) + y * source_pitch, row, width, false)) ||
            !transfer(streamer, target + y * target_pitch, row, width, true))
            break;
    free(row);
}

/* Of linear surfaces, from their first pixel on. */
static void copy_block(const struct streamer *streamer, const uint32_t *words)
{
    static const uint64_t pixel_sizes[8] = {1, 2, 4, 8, 12, 16};
    const uint64_t width = bits(words[3], 0, 16) * pixel_sizes[bits(words[0], 19, 3)];
    const uint64_t source_pitch = bits(words[8], 0, 18) + 1;
    const uint64_t target_pitch = bits(words[1], 0, 18) + 1;
    char *row = need(malloc(width));
    for (uint64_t y = 0; y < bits(words[3], 16, 16); y++)
        if (!transfer(streamer, wide(words + 9) + y * source_pitch, row, width, false) ||
            !transfer(streamer, wide(words + 4) + y * target_pitch, row, width, true))
            break;
    free(row);
}

static void finish_kernel(const struct streamer *streamer, const uint32_t *sync)
{
    enum {
        TIMESTAMPS = 3
    };
    uint32_t times[4] = {ticks + 1, ticks + 1, ticks + 2, ticks + 2};
    ticks += 2;
    if (bits(sync[0], 0, 2) == TIMESTAMPS)
        transfer(streamer, wide(sync + 1), times, sizeof times, true);
    else
        post_sync(streamer, bits(sync[0], 0, 2), sync + 1);
}

enum progress streamer_step(struct streamer *streamer, uint64_t *address)
{
    uint32_t words[260] = {0};
    if (!transfer(streamer, *address, words, 4, false))
        return PROGRESS_ENDED;
    const uint32_t head = words[0];
    const uint32_t length = length_of(head);
    if (!transfer(streamer, *address, words, 4 * (uint64_t)length, false))
        return PROGRESS_ENDED;
    if (head >> 23 == SEMAPHORE_WAIT && !semaphore_is_open(streamer, words))
        return PROGRESS_BLOCKED;

    *address += 4 * (uint64_t)length;
    if (head >> 23 == BATCH_END) {
        if (streamer->depth == 0)
            return PROGRESS_ENDED;
        *address = streamer->returns[--streamer->depth];
    } else if (head >> 23 == BATCH_START && !bits(head, 15, 1)) { /* if predicated, not taken */
        if (bits(head, 22, 1) && streamer->depth < COUNT_OF(streamer->returns))
            streamer->returns[streamer->depth++] = *address;
        *address = wide(words + 1) & ~UINT64_C(3);
    } else if (head >> 29 == CLIENT_MEMORY_INTERFACE) {
        move_words(streamer, words, length);
    } else if (head >> 29 == CLIENT_COPY && bits(head, 22, 7) == BLOCK_COPY) {
        copy_block(streamer, words);
    } else if (head >> 29 == CLIENT_COPY) {
        copy_or_fill(streamer, words);
    } else if (head >> 16 == PIPE_CONTROL) {
        post_sync(streamer, bits(words[1], 14, 2), words + 2);
    } else if (head >> 16 == COMPUTE_WALKER && length >= 39) {
        finish_kernel(streamer, words + length - 13);
    }
    return PROGRESS_MADE;
}
