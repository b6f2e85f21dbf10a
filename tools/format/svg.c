#include "format/svg.h"

#include "analysis/pictures.h"
#include "base/memory.h"

enum {
    WIDTH = 960,
    AXIS_WIDTH = 90,
    CHART_HEIGHT = 84,
    BAR_HEIGHT = 22,
    REQUEST_HEIGHT = 12,
    MAPS_PER_ROW = 200,
    MOST_ROWS = 24
};

static void put_label(struct text *out, double x, int y, const char *anchor, const char *words)
{
    text_printf(out, "<text x='%.1f' y='%d' text-anchor='%s'>%s</text>", x, y, anchor, words);
}

/* Reserved and physical bytes get a chart each: a pool may reserve a thousand times more. */
static void put_chart(struct text *out, const struct timeline *timeline, bool physical, int top)
{
    const uint64_t peak = timeline->peaks[physical];
    const int bottom = top + CHART_HEIGHT;
    const double width = (double)(WIDTH - AXIS_WIDTH) / (double)timeline->count;
    text_printf(out, "<path class='%s' d='M%d %d", physical ? "map" : "reserved", AXIS_WIDTH,
                bottom);
    for (size_t i = 0; i < timeline->count; i++)
        text_printf(out, "V%.1fh%.3f",
                    bottom - CHART_HEIGHT * (double)timeline->points[i][physical] /
                                 (double)max_u64(peak, 1),
                    width);
    text_printf(out, "V%dZ'/><path class='axis' d='M%d %dV%dH%d'/>", bottom, AXIS_WIDTH, top,
                bottom, WIDTH);
    put_label(out, AXIS_WIDTH - 8, top + 9, "end", SHORT_SIZE(peak));
    put_label(out, AXIS_WIDTH - 8, top + CHART_HEIGHT / 2 + 4, "end",
              physical ? "physical" : "reserved");
    put_label(out, AXIS_WIDTH - 8, bottom, "end", "0");
}

void svg_timeline(struct text *out, const struct timeline *timeline)
{
    const int step = CHART_HEIGHT + 16;
    const int bottom = (timeline->peaks[0] && timeline->peaks[1] ? step : 0) + CHART_HEIGHT + 4;
    text_printf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='Memory over time'>", WIDTH,
                bottom + 20);
    if (timeline->peaks[0])
        put_chart(out, timeline, false, 4);
    if (timeline->peaks[1])
        put_chart(out, timeline, true, bottom - CHART_HEIGHT);
    put_label(out, AXIS_WIDTH, bottom + 16, "start", "first call");
    put_label(out, WIDTH, bottom + 16, "end",
              LABEL("call %" PRIu64 ", %.1f ms later", timeline->calls,
                    (double)(timeline->end_ns - timeline->start_ns) / 1e6));
    text_puts(out, "</svg>");
}

/* One row of a reservation's picture: the offsets from `start` to `end`, across the width. */
struct strip {
    uint64_t start, end;
    int top;
};

static double x_of(const struct strip *strip, uint64_t offset)
{
    offset = min_u64(max_u64(offset, strip->start), strip->end);
    return WIDTH * (double)(offset - strip->start) / (double)max_u64(strip->end - strip->start, 1);
}

static void put_box(struct text *out, const struct strip *strip, const char *kind, uint64_t from,
                    uint64_t to, int down, int height)
{
    if (from >= to || to <= strip->start || from >= strip->end)
        return;
    const double width = x_of(strip, to) - x_of(strip, from);
    const double shown = width < 1.5 ? 1.5 : width; /* nothing is too small to see */
    const double x = x_of(strip, from) + shown > WIDTH ? WIDTH - shown : x_of(strip, from);
    text_printf(out, "<rect class='%s' x='%.1f' y='%d' width='%.1f' height='%d'/>", kind, x,
                strip->top + down, shown, height);
}

static void put_maps(struct text *out, const struct picture *picture, const struct strip *strip)
{
    for (size_t i = 0; i < picture->map_count; i++) {
        const struct bar *first = &picture->maps[i];
        if (first->sent_end <= strip->start || first->offset >= strip->end)
            continue;
        /* Maps that start within one pixel are drawn as one, which bounds the page's size. */
        while (i + 1 < picture->map_count && picture->maps[i + 1].offset < strip->end &&
               x_of(strip, picture->maps[i + 1].offset) - x_of(strip, first->offset) < 1)
            i++;
        const struct bar *last = &picture->maps[i];
        put_box(out, strip, "map", first->offset, last->end, 0, BAR_HEIGHT);
        put_box(out, strip, "padding", last->end, last->sent_end, 0, BAR_HEIGHT);
    }
}

/* Pages are aligned in the address space, wherever the reservation starts. */
static void put_grid(struct text *out, const struct picture *picture, const struct strip *strip,
                     int height, bool labelled)
{
    const uint64_t page = picture->page_size;
    if (!page || (strip->end - strip->start) / page > WIDTH / 8)
        return;
    const uint64_t phase = (picture->address % page + strip->start % page) % page;
    uint64_t offset = add_saturating(strip->start, phase ? page - phase : 0);
    for (; offset <= strip->end && offset != UINT64_MAX; offset = add_saturating(offset, page)) {
        const double x = x_of(strip, offset);
        text_printf(out, "<path class='grid' d='M%.1f %dv%d'/>", x, strip->top - 3, height + 6);
        if (labelled)
            put_label(out, x, strip->top + height + 17,
                      x < 40           ? "start"
                      : x > WIDTH - 40 ? "end"
                                       : "middle",
                      SHORT_SIZE(offset));
    }
}

/* Returns its height. */
static int put_strip(struct text *out, const struct picture *picture, const struct strip *strip,
                     bool labelled)
{
    put_box(out, strip, "reserved", 0, picture->size, 0, BAR_HEIGHT);
    put_box(out, strip, "spare", picture->size, picture->sent_size, 0, BAR_HEIGHT);
    put_maps(out, picture, strip);

    const struct bar *request = &picture->request;
    const struct bar *legal = &picture->legal;
    const bool has_request = request->offset < strip->end && request->sent_end > strip->start;
    const bool has_legal = legal->offset < strip->end && legal->end > strip->start;
    const int down = picture->size ? BAR_HEIGHT + 3 : 0;
    if (has_request) {
        put_box(out, strip, "refused", request->offset, request->end, down, REQUEST_HEIGHT);
        put_box(out, strip, "missing", request->end, request->sent_end, down, REQUEST_HEIGHT);
    }
    put_box(out, strip, "legal", legal->offset, legal->end, down + REQUEST_HEIGHT + 3,
            REQUEST_HEIGHT);
    const int height = has_legal     ? down + 2 * REQUEST_HEIGHT + 3
                       : has_request ? down + REQUEST_HEIGHT
                                     : BAR_HEIGHT;
    put_grid(out, picture, strip, height, labelled);
    return height;
}

/* A pool's reservation is mostly empty, and drawn whole it would show nothing. */
static uint64_t span_of(const struct picture *picture)
{
    uint64_t used = max_u64(picture->request.sent_end, picture->legal.end);
    for (size_t i = 0; i < picture->map_count; i++)
        used = max_u64(used, picture->maps[i].sent_end);
    if (used && used < picture->sent_size / 2)
        return max_u64(round_up(used + used / 16, picture->page_size), used);
    return max_u64(max_u64(used, picture->sent_size), 1);
}

static void put_close_up(struct text *out, const struct picture *picture, uint64_t focus, int *top)
{
    const uint64_t page = picture->page_size;
    const uint64_t start = focus / page > 1 ? (focus / page - 1) * page : 0;
    const uint64_t line_before = subtract_to_zero(focus, (picture->address + focus) % page);
    const struct strip strip =
        picture->legal.end
            ? (struct strip){line_before, add_saturating(line_before, page + page / 4), *top + 24}
            : (struct strip){start, add_saturating(start, 3 * page), *top + 24};
    if (picture->legal.end)
        text_printf(
            out, "<text y='%d'>Close-up: it starts %s past a line of the grid of %s pages</text>",
            *top + 14, SHORT_SIZE((picture->address + focus) % page), SHORT_SIZE(page));
    else
        text_printf(out, "<text y='%d'>Close-up around %s, on the grid of %s pages</text>",
                    *top + 14, SHORT_SIZE(focus), SHORT_SIZE(page));
    *top = strip.top + put_strip(out, picture, &strip, true) + 22;
}

void svg_reservation(struct text *out, const struct picture *picture)
{
    SCRATCH_TEXT(body);
    const uint64_t span = span_of(picture);
    const uint64_t rows = min_u64(picture->map_count / MAPS_PER_ROW + 1, MOST_ROWS);
    const uint64_t row_span = (span - 1) / rows + 1;
    int top = 4;
    for (uint64_t row = 0; row < rows; row++) {
        const struct strip strip = {row * row_span, add_saturating(row * row_span, row_span), top};
        top += put_strip(&body, picture, &strip, false) + 4;
    }
    top += 12;
    put_label(&body, 0, top, "start", "0");
    if (rows > 1)
        put_label(&body, WIDTH / 2.0, top, "middle", LABEL("%s a row", SHORT_SIZE(row_span)));
    text_printf(&body, "<text x='%d' y='%d' text-anchor='end'>%s%s</text>", WIDTH, top,
                SHORT_SIZE(span), span < picture->sent_size ? "; the rest is empty" : "");
    top += 6;

    /* The offset worth a close-up is where the request leaves the page grid. */
    const struct bar *request = &picture->request;
    const uint64_t focus = request->sent_end > request->end ? request->end : request->offset;
    const bool has_grid = picture->page_size && picture->page_size < UINT64_MAX / 4;
    if (focus && has_grid && (span / picture->page_size > 8 || picture->legal.end))
        put_close_up(&body, picture, focus, &top);
    text_printf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='A reservation'>%s</svg>",
                WIDTH, top, body.data);
}
