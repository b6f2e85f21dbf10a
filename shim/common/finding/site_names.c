/* Words for cards and sites. */
#include "common/finding/site_names.h"
#include "common/base/escape.h"
#include "common/finding/frame_names.h"

void card_put(struct text *text, const char *number, const char *position, const char *name)
{
    const char *last_dot = strrchr(position, '.');
    if (last_dot != strchr(position, '.')) {
        text_puts(text, "tile ");
        escape_visible(text, last_dot + 1);
        text_puts(text, " of ");
    }
    text_puts(text, *number ? "card " : "a card");
    escape_visible(text, number);
    text_puts(text, " (");
    escape_visible(text, name);
    text_putc(text, ')');
}

/* "_memory.so", without the interpreter's version and platform. */
COLD static void put_extension(struct text *text, const char *module)
{
    struct label name;
    struct text stem = text_over(name.chars, sizeof name.chars);
    const char *base = path_base(module);
    const char *version = strstr(base, ".cpython-");
    text_put(&stem, base, version ? (size_t)(version - base) : strlen(base));
    text_puts(&stem, version ? ".so" : "");
    escape_visible(text, name.chars);
}

void site_put_native(struct text *text, const struct site *site)
{
    struct frame place = site->stack.items[0];
    place.file = path_base(place.file);
    if (site->is_under_python && !site_has_name(site)) {
        text_puts(text, site->script ? "" : "Python code (its lines are not seen), through ");
        put_extension(text, place.module);
        return;
    }
    text_puts(text, site->is_allocator         ? "other callers of "
                    : frame_is_runtime(&place) ? "the runtime itself, "
                                               : "");
    if (site->script && !*place.file) /* the line of Python has to stay in sight */
        frame_put_function(text, &place);
    else
        frame_put(text, &place);
}

void site_put(struct text *text, const struct site *site)
{
    if (site->source == SOURCE_POOL && !frame_is_runtime(site->stack.items))
        text_puts(text, "SYCL's pool, first taken by ");
    if (site->source == SOURCE_ASYNC_MALLOC)
        text_puts(text, "async_malloc in ");
    site_put_native(text, site);
    frame_put_script(text, site->script);
}

static struct label amount_label(const struct site *site)
{
    struct label label;
    struct text text = text_over(label.chars, sizeof label.chars);
    text_puts(&text, SHORT_SIZE(site->held.bytes));
    if (site->held.count) {
        text_puts(&text, " in ");
        text_decimal(&text, site->held.count);
        text_puts(&text, site->held.count == 1 ? " object" : " objects");
    }
    text_puts(&text, site->is_growing ? ", growing" : "");
    return label;
}

void sites_put_line(struct text *text, const struct site *sites, size_t count, size_t index)
{
    size_t width = 0;
    for (size_t i = 0; i < count && sites[i].held.bytes; i++)
        width = max_u64(width, strlen(amount_label(&sites[i]).chars));
    text_pad(text, amount_label(&sites[index]).chars, width + 2);
    site_put(text, &sites[index]);
}

const char *sites_note(const struct site *sites, size_t count)
{
    for (size_t i = 0; i < count && sites[i].held.bytes; i++)
        if (sites[i].source == SOURCE_POOL && !frame_is_runtime(sites[i].stack.items))
            return "SYCL hands a freed block of its pool to any line. "
                   "UR_L0_DISABLE_USM_ALLOCATOR=1 shows the true lines.";
    return "";
}
