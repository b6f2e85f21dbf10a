/* Reads the format of Linux's Documentation/gpu/drm-usage-stats.rst. */
#include "common/base/kernel_count.h"
#include "common/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_CLIENTS = 32, /* of one card, in one process */
    LINES_BEFORE_DRIVER = 16
};

/* What one descriptor's file says. Descriptors that were duplicated are one client. */
struct client {
    bool is_of_gpu, is_of_card, has_id, has_count, is_damaged;
    uint64_t id;
    struct kernel_count count;
};

struct tally {
    struct pci_address card;
    struct kernel_count count;
    uint64_t clients[MOST_CLIENTS];
    size_t client_count;
    bool is_incomplete;
};

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static const char *past_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* "0000:03:00.0" */
static bool is_address_of(const char *text, struct pci_address card)
{
    const uint32_t parts[] = {card.domain, card.bus, card.device, card.function};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *end;
        if (strtoull(text, &end, 16) != parts[i] || end == text || *end != "::."[i])
            return false;
        text = end + 1;
    }
    return true;
}

/* "4096", "23992 KiB" or "16 MiB" */
static bool read_size(const char *text, uint64_t *bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    for (unsigned i = 0; i < COUNT_OF(units) && *text >= '0' && *text <= '9'; i++) {
        if (strcmp(past_spaces(end), units[i]) == 0 && number < UINT64_C(1) << (63 - 10 * i)) {
            *bytes = number << 10 * i;
            return true;
        }
    }
    return false;
}

/* A card's memory is vram0 and up under xe, and local0 and up under i915. What the firmware has set
 * aside, "stolen", is neither that nor RAM that others could use. */
static void take_region(struct client *client, const char *region, const char *size)
{
    struct kernel_count *count = &client->count;
    const char *tile = after(region, "vram") ? after(region, "vram") : after(region, "local");
    uint64_t bytes = 0;
    if (!tile && !after(region, "system") && !after(region, "gtt"))
        return;
    client->has_count = true;
    client->is_damaged |= !read_size(size, &bytes);
    uint64_t *sum = tile ? &count->on_card : &count->in_host_ram;
    *sum = add_saturating(*sum, bytes);
    if (tile && strtoul(tile, NULL, 10) < KERNEL_COUNT_TILES)
        count->on_tile[strtoul(tile, NULL, 10)] = bytes;
}

static void take_line(struct client *client, struct pci_address card, const char *line)
{
    const char *colon = strchr(line, ':');
    if (!colon)
        return;
    const char *value = past_spaces(colon + 1);
    if (after(line, "drm-driver:")) {
        client->is_of_gpu = true;
    } else if (after(line, "drm-pdev:")) {
        client->is_of_card = is_address_of(value, card);
    } else if (after(line, "drm-client-id:")) {
        client->has_id = true;
        client->id = strtoull(value, NULL, 10);
    } else if (after(line, "drm-resident-")) {
        take_region(client, after(line, "drm-resident-"), value);
    }
}

/* The files of other descriptors can be long, and are given up after their first lines. */
static struct client read_client(int file, struct pci_address card)
{
    struct client client = {0};
    char chunk[256];
    char line[64];
    size_t length = 0;
    unsigned lines = 0;
    ssize_t size = 0;
    while ((client.is_of_gpu || lines < LINES_BEFORE_DRIVER) &&
           (size = read(file, chunk, sizeof chunk)) > 0) {
        for (const char *at = chunk; at < chunk + size; at++) {
            if (*at == '\n') {
                line[length] = '\0';
                take_line(&client, card, line);
                length = 0;
                lines++;
            } else if (length < sizeof line - 1) {
                line[length++] = *at;
            }
        }
    }
    client.is_damaged |= size < 0;
    return client;
}

static void add_client(struct tally *tally, const struct client *client)
{
    if (!client->is_of_card || !client->has_count)
        return;
    for (size_t i = 0; i < tally->client_count; i++)
        if (tally->clients[i] == client->id)
            return;
    tally->is_incomplete |=
        client->is_damaged || !client->has_id || tally->client_count == MOST_CLIENTS;
    if (tally->is_incomplete)
        return;
    tally->clients[tally->client_count++] = client->id;
    struct kernel_count *sum = &tally->count;
    sum->on_card = add_saturating(sum->on_card, client->count.on_card);
    sum->in_host_ram = add_saturating(sum->in_host_ram, client->count.in_host_ram);
    for (size_t i = 0; i < KERNEL_COUNT_TILES; i++)
        sum->on_tile[i] = add_saturating(sum->on_tile[i], client->count.on_tile[i]);
}

static void add_descriptor(struct tally *tally, const char *folder, const char *name)
{
    char bytes[64];
    struct text path = text_over(bytes, sizeof bytes);
    text_puts(&path, folder);
    text_putc(&path, '/');
    text_puts(&path, name);
    const int file = path.truncated ? -1 : open(path.data, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        tally->is_incomplete |= path.truncated || errno != ENOENT; /* else it was just closed */
        return;
    }
    const struct client client = read_client(file, tally->card);
    close(file);
    add_client(tally, &client);
}

/* opendir would call malloc. */
static void add_folder(struct tally *tally, const char *folder)
{
    const int listing = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (listing < 0)
        return;
    struct dirent64 entries; /* room for several, as their names are short */
    long size;
    while ((size = syscall(SYS_getdents64, listing, &entries, sizeof entries)) > 0) {
        for (const char *at = (const char *)&entries; at < (const char *)&entries + size;) {
            unsigned short length;
            memcpy(&length, at + offsetof(struct dirent64, d_reclen), sizeof length);
            const char *name = at + offsetof(struct dirent64, d_name);
            if (*name != '.')
                add_descriptor(tally, folder, name);
            at += length;
        }
    }
    tally->is_incomplete |= size < 0;
    close(listing);
}

bool kernel_count_read_folder(const char *folder, struct pci_address card,
                              struct kernel_count *count)
{
    const int error = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct tally tally = {.card = card};
    add_folder(&tally, folder);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
    const bool is_known = tally.client_count && !tally.is_incomplete;
    *count = is_known ? tally.count : (struct kernel_count){0};
    return is_known;
}

bool kernel_count_read(pid_t process, struct pci_address card, struct kernel_count *count)
{
    char bytes[32];
    struct text folder = text_over(bytes, sizeof bytes);
    text_puts(&folder, "/proc/");
    if (process)
        text_decimal(&folder, (uint64_t)process);
    else /* /proc/self has no descriptors once the main thread has ended */
        text_puts(&folder, "thread-self");
    text_puts(&folder, "/fdinfo");
    return kernel_count_read_folder(folder.data, card, count);
}
