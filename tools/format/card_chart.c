#include "format/card_chart.h"

#include "analysis/place.h"
#include "base/memory.h"

enum {
    WIDTH = 960,
    LEFT = 72,
    TOP = 22,
    BOTTOM = 232,
    HEIGHT = BOTTOM + 24,
    REQUEST_WIDTH = 22,
    LABEL_ROOM = 130, /* right of a request that comes last */
    REST = CHART_COLOURS - 1
};

static size_t index_of(const struct card_chart *chart, const struct held_path *path)
{
    size_t index = 0;
    while (
        index < MOST_PATHS_AT_ONCE && chart->paths[index].frames &&
        (chart->paths[index].frames != path->frames || chart->paths[index].source != path->source))
        index++;
    return index;
}

static void add_paths(struct card_chart *chart, const struct held_path *paths)
{
    for (const struct held_path *path = paths; path && path->frames; path++) {
        const size_t index = index_of(chart, path);
        if (index < MOST_PATHS_AT_ONCE && !chart->paths[index].frames)
            chart->paths[index] = *path;
    }
}

static uint64_t bytes_of_layer(const struct card_chart *chart, const struct sample *sample,
                               size_t layer)
{
    uint64_t bytes = 0;
    for (const struct held_path *path = sample->paths; path->frames; path++) {
        const size_t index = index_of(chart, path);
        if (index < MOST_PATHS_AT_ONCE && chart->paths[index].frames &&
            chart->layers[index] == layer)
            bytes = add_saturating(bytes, path->held.bytes);
    }
    return bytes;
}

/* The paths at the peak come first, so that sites have the names and figures of the text. */
bool card_chart_prepare(struct card_chart *chart, const struct device_usage *device)
{
    *chart = (struct card_chart){.device = device};
    const bool shows_request = device->failure.group && device->failure.size && device->size;
    if (!shows_request && (!device->peak || !device->sample_count))
        return false;
    add_paths(chart, device->at_peak);
    for (size_t i = device->sample_count; i--;)
        add_paths(chart, device->samples[i].paths);

    struct site_choice choice;
    sites_choose(&choice, chart->paths, COUNT_OF(chart->paths), NULL);
    sites_largest(&choice, chart->sites, COUNT_OF(chart->sites));
    while (chart->site_count < COUNT_OF(chart->sites) && chart->sites[chart->site_count].held.bytes)
        chart->site_count++;
    for (size_t i = 0; i < choice.count; i++) {
        const struct site site = sites_of_path(&choice, i);
        size_t layer = 0;
        while (layer < REST && !sites_are_one(&site, &chart->sites[layer]))
            layer++;
        chart->layers[i] = (uint8_t)layer;
    }
    for (size_t i = 0; i < device->sample_count; i++) {
        uint64_t rest = device->samples[i].bytes;
        for (size_t layer = 0; layer < chart->site_count; layer++)
            rest = subtract_to_zero(rest, bytes_of_layer(chart, &device->samples[i], layer));
        chart->has_rest |= rest != 0;
    }
    return true;
}

struct scale {
    uint64_t start_ns, span_ns, top_bytes;
    double right;
};

static struct scale scale_for(const struct device_usage *device)
{
    const struct failure *failure = &device->failure;
    const uint64_t first_ns = device->sample_count ? device->samples[0].time_ns : failure->time_ns;
    const uint64_t last_ns = device->end_ns;
    struct scale scale = {first_ns, max_u64(subtract_to_zero(last_ns, first_ns), 1), device->peak,
                          WIDTH - (failure->group ? LABEL_ROOM : 24)};
    /* Against a card that it hardly uses, a program would be a line along the bottom. */
    if (failure->group || device->peak > device->size / 3)
        scale.top_bytes = max_u64(scale.top_bytes, device->size);
    if (failure->group && !failure->has_passed) {
        const uint64_t wanted = add_saturating(failure->held, failure->size);
        scale.top_bytes =
            max_u64(scale.top_bytes, min_u64(wanted, 2 * max_u64(scale.top_bytes, 1)));
    }
    scale.top_bytes = max_u64(scale.top_bytes, 1);
    return scale;
}

static double x_of(const struct scale *scale, uint64_t time_ns)
{
    const double part = (double)subtract_to_zero(time_ns, scale->start_ns) / (double)scale->span_ns;
    return LEFT + (scale->right - LEFT) * part;
}

static double y_of(const struct scale *scale, uint64_t bytes)
{
    const double part = (double)min_u64(bytes, scale->top_bytes) / (double)scale->top_bytes;
    return BOTTOM - (BOTTOM - TOP) * part;
}

/* Where each sample starts, and the last ends. One that lasted for less than a few pixels pushes
 * its neighbours aside, so that no peak is too brief to see. */
static double *edges_of(const struct device_usage *device, const struct scale *scale)
{
    const size_t count = device->sample_count;
    const double least = count > 40 ? 160.0 / (double)count : 4;
    double *edges = must_allocate((count + 1) * sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        const double x = x_of(scale, device->samples[i].time_ns);
        edges[i] = i && x < edges[i - 1] + least ? edges[i - 1] + least : x;
    }
    edges[count] = scale->right + least;
    for (size_t i = count; i--;)
        edges[i] = edges[i] > edges[i + 1] - least ? edges[i + 1] - least : edges[i];
    edges[count] += device->failure.group ? REQUEST_WIDTH : 0; /* for a last request to stand on */
    return edges;
}

/* What lies in the first `count` layers of `order`; with one more, everything. */
static uint64_t stacked_bytes(const struct card_chart *chart, const struct sample *sample,
                              const size_t *order, size_t count)
{
    if (count > chart->site_count)
        return sample->bytes;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes = add_saturating(bytes, bytes_of_layer(chart, sample, order[i]));
    return bytes;
}

/* Each layer is drawn from the axis up, and the lower ones over it. Those that grow lie above the
 * others, which so stay level. */
static void put_layers(struct text *out, const struct card_chart *chart, const struct scale *scale,
                       const double *edges)
{
    const struct device_usage *device = chart->device;
    size_t order[CHART_COLOURS];
    size_t count = 0;
    for (size_t i = 0; i < chart->site_count; i++)
        if (!chart->sites[i].is_growing)
            order[count++] = i;
    for (size_t i = 0; i < chart->site_count; i++)
        if (chart->sites[i].is_growing)
            order[count++] = i;
    if (chart->has_rest)
        order[count++] = REST;
    for (; count; count--) {
        text_printf(out, "<path class='site%zu' d='M%.1f %d", order[count - 1], edges[0], BOTTOM);
        for (size_t i = 0; i < device->sample_count; i++)
            text_printf(out, "V%.1fH%.1f",
                        y_of(scale, stacked_bytes(chart, &device->samples[i], order, count)),
                        edges[i + 1]);
        text_printf(out, "V%dZ'/>", BOTTOM);
    }
}

static void put_label(struct text *out, const char *kind, double x, double y, const char *anchor,
                      const char *words)
{
    text_printf(out, "<text class='%s' x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", kind, x, y,
                anchor, words);
}

/* 1, 2 or 5 times a power of ten, so that there are at most seven. */
static uint64_t time_step(uint64_t span_ns)
{
    uint64_t power = 1;
    while (span_ns / power >= 70)
        power *= 10;
    return power * (span_ns / power < 7    ? 1
                    : span_ns / power < 14 ? 2
                    : span_ns / power < 35 ? 5
                                           : 10);
}

static struct label duration_label(uint64_t time_ns, uint64_t step_ns)
{
    static const char *const units[] = {"ns", "&#181;s", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && step_ns >= 1000; unit++) {
        step_ns /= 1000;
        time_ns /= 1000;
    }
    return label_of("%" PRIu64 " %s", time_ns, units[unit]);
}

static void put_axes(struct text *out, const struct device_usage *device, const struct scale *scale)
{
    uint64_t byte_step = 1;
    while (scale->top_bytes / byte_step > 5)
        byte_step *= 2;
    for (uint64_t i = 0; i <= scale->top_bytes / byte_step; i++) {
        const double y = y_of(scale, i * byte_step);
        text_printf(out, "<path class='%s' d='M%d %.1fH%d'/>", i ? "rule" : "axis", LEFT, y, WIDTH);
        put_label(out, "tick", LEFT - 8, y + 4, "end", i ? SHORT_SIZE(i * byte_step) : "0");
    }
    const uint64_t step_ns = time_step(scale->span_ns);
    for (uint64_t i = 0; device->sample_count && i <= scale->span_ns / step_ns; i++) {
        const double x = x_of(scale, scale->start_ns + i * step_ns);
        text_printf(out, "<path class='axis' d='M%.1f %dv4'/>", x, BOTTOM);
        put_label(out, "tick", x, BOTTOM + 18, "middle",
                  duration_label(i * step_ns, step_ns).chars);
    }
}

static void put_limit(struct text *out, const struct device_usage *device,
                      const struct scale *scale)
{
    if (!device->size || device->size > scale->top_bytes)
        return;
    const double y = y_of(scale, device->size);
    text_printf(out, "<path class='limit' d='M%d %.1fH%d'/>", LEFT, y, WIDTH);
    put_label(out, "strong", LEFT + 4, y - 6, "start",
              LABEL("the card has %s", SHORT_SIZE(device->size)));
}

/* It stands on what was held, at the end of the last sample before it. */
static void put_request(struct text *out, const struct device_usage *device,
                        const struct scale *scale, const double *edges)
{
    const struct failure *failure = &device->failure;
    size_t before = 0;
    while (before < device->sample_count && device->samples[before].time_ns <= failure->time_ns)
        before++;
    const double x = before ? edges[before - 1] : scale->right;
    const uint64_t above = failure->has_passed ? 0 : failure->size;
    const double top = y_of(scale, add_saturating(failure->held, above));
    const double base = y_of(scale, subtract_to_zero(failure->held, failure->size - above));
    const double height = base - top < 3 ? 3 : base - top;
    text_printf(out, "<rect class='%s' x='%.1f' y='%.1f' width='%d' height='%.1f'/>",
                failure->has_passed ? "missing" : "refused", x, base - height, REQUEST_WIDTH,
                height);
    put_label(out, "alarm", x + REQUEST_WIDTH / 2.0, base - height - 6,
              x < WIDTH / 4.0 ? "start" : "middle",
              LABEL("%s %s", SHORT_SIZE(failure->size),
                    failure->has_passed ? "overfilled it" : "refused"));
}

void card_chart_put_svg(struct text *out, const struct card_chart *chart)
{
    const struct device_usage *device = chart->device;
    const struct scale scale = scale_for(device);
    AUTO_FREE double *edges = edges_of(device, &scale);
    text_printf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='Memory over time, by site'>",
                WIDTH, HEIGHT);
    put_axes(out, device, &scale);
    put_layers(out, chart, &scale, edges);
    put_limit(out, device, &scale);
    if (device->failure.group && device->failure.size)
        put_request(out, device, &scale, edges);
    text_puts(out, "</svg>");
}
