/* Fills in a finding's sentences, and lays them out. Sentences nest, and the host's stack is short,
 * so what needs room is COLD, and so out of line. */
#include "common/finding/wording.h"
#include "common/base/escape.h"
#include "common/driver/releases.h"
#include "common/finding/frame_names.h"
#include "common/finding/site_names.h"

#define TEXT(id, text) (text),
static const char *const cause_texts[CAUSE_COUNT] = {"", CAUSES(TEXT)};
static const char *const advice_texts[ADVICE_COUNT] = {"", ADVICES(TEXT)};

#define SHORTAGE(id, headline, now) [CAUSE_##id] = {headline, now},
static const struct {
    const char *headline, *now;
} shortages[CAUSE_COUNT] = {SHORTAGES(SHORTAGE)};

struct wording {
    struct text *text;
    const struct finding *finding;
    const struct frames *stack, *query_stack;
    struct site sites[4]; /* that hold most */
    struct site request;
};

enum {
    WIDTH = 96, /* of a line, before the two or four spaces by which it is indented when shown */
    LABEL_WIDTH = 10,
    MANY_OBJECTS = 100,
    SMALL_OBJECT = 2 << 20
};

#define HOLDERS_LABEL "Held by:"

/* Whether the line after `newline` is one of that table, whose names must stay in their column. */
static bool is_row_of_holders(const char *start, const char *newline)
{
    while (newline && newline[1] == ' ')
        newline = memrchr(start, '\n', (size_t)(newline - start));
    return newline && starts_with(newline + 1, HOLDERS_LABEL);
}

/* Breaks the last line at spaces until it fits, with the rest under the label's text. */
static void fold(struct text *text)
{
    const char *newline = strrchr(text->data, '\n');
    if (newline && is_row_of_holders(text->data, newline))
        return;
    for (size_t start = newline ? (size_t)(newline + 1 - text->data) : text->length;
         text->length - start > WIDTH && !text->truncated;) {
        size_t space = start + WIDTH;
        while (space > start + LABEL_WIDTH && text->data[space] != ' ')
            space--;
        if (space == start + LABEL_WIDTH) /* one long word, such as a path */
            space = start + WIDTH + strcspn(text->data + start + WIDTH, " ");
        const size_t rest = text->length - space;
        if (rest == 0)
            return;
        text_pad(text, "", LABEL_WIDTH);
        if (text->truncated)
            return;
        memmove(text->data + space + LABEL_WIDTH, text->data + space, rest);
        memset(text->data + space, ' ', LABEL_WIDTH + 1);
        text->data[space] = '\n';
        start = space + 1;
    }
}

/* Starts a section or, with "", a new line in one. */
static void put_label(struct text *text, const char *label)
{
    fold(text);
    text_putc(text, '\n');
    text_pad(text, label, LABEL_WIDTH);
}

static void say(const struct wording *wording, const char *sentence);

static bool is_name(const char *at, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(at, name, length) == 0 && strchr("}!#^", at[length]);
}

/* A short size is cut after three decimals, and an amount to free has to suffice. */
static uint64_t raised_for_label(uint64_t size)
{
    uint64_t unit = 1;
    while (size / unit >= 1024)
        unit *= 1024;
    const uint64_t rest = size % unit;
    const bool is_cut = unit < UINT64_MAX / 1000 && rest * 1000 % unit;
    return is_cut ? size - rest + ((rest * 1000 / unit + 1) * unit + 999) / 1000 : size;
}

COLD static void put_number(struct text *text, enum number_kind kind, char style, uint64_t value)
{
    if (kind == NUMBER_ADDRESS)
        text_hex(text, value);
    else if (kind == NUMBER_BUILD)
        text_puts(text, driver_name((uint32_t)value).chars);
    else if (kind == NUMBER_PLAIN || style == '#')
        text_decimal(text, value);
    else
        text_puts(text, style == '!' ? EXACT_SIZE(value)
                                     : SHORT_SIZE(style == '^' ? raised_for_label(value) : value));
}

COLD static void put_holders(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    struct text *text = wording->text;
    const struct site *sites = wording->sites;
    uint64_t rest = add_saturating(finding->held_physical, finding->held_ordinary);
    for (size_t i = 0; i < COUNT_OF(wording->sites) && sites[i].held.bytes; i++) {
        put_label(text, i ? "" : HOLDERS_LABEL);
        sites_put_line(text, sites, COUNT_OF(wording->sites), i);
        rest = subtract_to_zero(rest, sites[i].held.bytes);
    }
    if (rest && sites->held.bytes) {
        put_label(text, "");
        text_puts(text, SHORT_SIZE(rest));
        text_puts(text, " elsewhere");
        say(wording,
            finding->without_holder
                ? ", with {without_holder} in small allocations whose stacks were not taken"
                : "");
    }
    const char *note = sites_note(sites, COUNT_OF(wording->sites));
    if (*note)
        put_label(text, "Note:");
    text_puts(text, note);
}

COLD static void put_card(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    if (finding->card_name)
        card_put(wording->text, finding->card_number ? finding->card_number : "",
                 finding->card_position, finding->card_name);
    else
        text_puts(wording->text, "the card");
}

COLD static void put_holdings(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    say(wording, finding->is_of_host      ? "This process holds {held_physical} of pinned memory"
                 : finding->device_memory ? "This process holds {held_physical} of {device_memory}"
                                          : "This process holds {held_physical} on the card");
    say(wording,
        finding->held_pinned
            ? ", and {held_pinned} of pinned memory, which is the same memory on an integrated GPU."
            : ".");
    if (finding->held_physical > finding->device_memory &&
        finding->held_physical <= card_capacity(finding->device_memory))
        say(wording, " The driver offers 95% of a card, but lets one process take the rest too.");
    if (finding->added_bytes)
        say(wording, " The fix has added {added_bytes}.");
    if (finding->kernel_count)
        say(wording, " The kernel counts {kernel_count} for the process.");
    if (finding->card_used)
        say(wording, finding->card_used < finding->device_memory
                         ? " The card counts {card_used} as in use."
                         : " The card counts itself full.");
}

COLD static void put_leaked(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    const bool has_virtual = finding->held_reserved || finding->held_physical;
    if (finding->held_ordinary)
        say(wording, has_virtual ? "{held_ordinary} of ordinary allocations, "
                                 : "{held_ordinary} of ordinary allocations was never freed.");
    if (has_virtual || !finding->held_ordinary)
        say(wording, "{held_reserved} reserved, {held_physical} of physical memory, and "
                     "{held_maps} map(s).");
}

COLD static void put_notes_on_memory(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    if (finding->borrowed) {
        put_label(wording->text, "Note:");
        say(wording, "Another {borrowed} " MIRRORED);
    }
    if (finding->was_fatal) {
        put_label(wording->text, "Note:");
        say(wording, "No later allocation passed, and the process then failed.");
    }
    if (finding->granularity) {
        put_label(wording->text, "Note:");
        say(wording,
            "The query fix told the program of {granularity} pages. Rounding to those does not "
            "explain this; multiplying them would. ZEALIGN_FIX=fit changes no answer.");
    }
}

static bool is_jax(const char *module)
{
    return module && starts_with(path_base(module), "xla_");
}

/* JAX takes three quarters of a card in one block, and then tries with a little less. */
static bool jax_has_preallocated(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    const struct frame *owner = frames_owner(wording->stack);
    const uint64_t most_of_card = finding->device_memory / 2;
    const bool others_matter =
        finding->elsewhere || finding->held_by_others || finding->cause == CAUSE_rest_is_uncounted;
    return others_matter &&
           ((owner && is_jax(owner->module) && finding->size > most_of_card) ||
            (is_jax(finding->holders[0].module) && finding->holders[0].bytes > most_of_card));
}

static const char *advice_on_growth(const struct wording *wording, uint64_t least)
{
    for (const struct site *site = wording->sites; site < wording->sites + COUNT_OF(wording->sites);
         site++) {
        if (site->is_growing && site->held.bytes >= least)
            return site->source == SOURCE_ASYNC_MALLOC
                       ? "SYCL keeps what async_free has released until the queue is waited on, so "
                         "wait for it in the loop. "
                       : "If the growing site is a leak, free its objects. ";
    }
    return "";
}

static bool has_small_objects(const struct wording *wording)
{
    for (size_t i = 0; i < COUNT_OF(wording->sites); i++) {
        const struct amount held = wording->sites[i].held;
        if (held.count > MANY_OBJECTS &&
            (held.bytes / held.count < SMALL_OBJECT || wording->finding->size < SMALL_OBJECT))
            return true;
    }
    return false;
}

COLD static void put_way_out(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    put_label(wording->text, "Now:");
    if (jax_has_preallocated(wording)) {
        say(wording, "JAX takes most of a card at its start. Give each of its processes "
                     "XLA_PYTHON_CLIENT_PREALLOCATE=false.");
        return;
    }
    const bool is_nearly_full =
        finding->device_memory && finding->held_physical > finding->device_memory / 10 * 9;
    if (finding->missing || is_nearly_full)
        say(wording, advice_on_growth(wording, finding->missing));
    const char *now = shortages[finding->cause].now;
    const bool asks_too_little =
        finding->missing >= finding->size && strcmp(now, ASK_FOR_LESS) == 0;
    say(wording, asks_too_little ? FREE_SOME "." : now);
    if (finding->cause == CAUSE_rest_is_the_drivers && has_small_objects(wording))
        say(wording, " The driver rounds small allocations up, so put those together in multiples "
                     "of 2 MiB.");
}

COLD static void put_blame(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    if (finding->asked_size)
        say(wording, "The program asked async_malloc for {asked_size!}, and SYCL rounded that. ");
    if (finding->query_seq) {
        say(wording, "Call {query_seq} asked for the page size of {query_size!} and was told "
                     "{query_answer} (");
        frames_put_own_place(wording->text, wording->query_stack);
        text_puts(wording->text, "). ");
    } else if (finding->rule == RULE_UNALIGNED_SIZE || finding->rule == RULE_UNALIGNED_ADDRESS) {
        say(wording, "No earlier page-size query explains it; the caller chose it. ");
    }
}

COLD static void put_freer(const struct wording *wording)
{
    const struct frame *place = frames_own_place(wording->query_stack);
    if (!place)
        return;
    text_puts(wording->text, ", in ");
    frame_put(wording->text, place);
    frame_put_script(wording->text, frames_user_line(wording->query_stack));
}

COLD static void put_result(struct text *text, ze_result_t result)
{
    text_puts(text, RESULT_NAME(result));
}

/* `at` is just past the opening brace. */
static void put_named(const struct wording *wording, const char *at)
{
    const struct finding *finding = wording->finding;
    struct text *text = wording->text;
    if (is_name(at, "call")) {
        text_puts(text, call_names[finding->call]);
    } else if (is_name(at, "result")) {
        put_result(text, finding->result);
    } else if (is_name(at, "this")) {
        say(wording, call_has_size(finding->call) ? "{call} of {size!}" : "{call}");
        say(wording, finding->address ? " at {address}" : "");
    } else if (is_name(at, "conflict")) {
        say(wording, finding->conflict_address
                         ? "of {conflict_size} at {conflict_address} (call {conflict_seq})"
                         : "of {conflict_size} (call {conflict_seq})");
    } else if (is_name(at, "accessor")) {
        escape_visible(text, finding->accessor ? finding->accessor : "the device");
        text_puts(text, finding->is_write ? " wrote to" : " read");
    } else if (is_name(at, "freer")) {
        put_freer(wording);
    } else if (is_name(at, "card")) {
        put_card(wording);
    } else if (is_name(at, "holdings")) {
        put_holdings(wording);
    } else if (is_name(at, "leaked")) {
        put_leaked(wording);
    } else if (is_name(at, "blame")) {
        put_blame(wording);
    } else if (is_name(at, "why")) {
        put_label(text, "Why:");
    } else if (is_name(at, "for_good")) {
        put_label(text, "For good:");
    }
    for (size_t i = 0; i < FINDING_NUMBER_COUNT; i++) {
        const char *name = field_names[finding_numbers[i].field];
        if (is_name(at, name))
            put_number(text, finding_numbers[i].kind, at[strlen(name)], finding->numbers[i]);
    }
}

static void say(const struct wording *wording, const char *sentence)
{
    for (const char *brace; (brace = strchr(sentence, '{')); sentence = strchr(brace, '}') + 1) {
        text_put(wording->text, sentence, (size_t)(brace - sentence));
        put_named(wording, brace + 1);
    }
    text_puts(wording->text, sentence);
}

void finding_put_reason(struct text *text, const struct finding *finding)
{
    say(&(struct wording){.text = text, .finding = finding}, advice_texts[finding->remedy.advice]);
}

COLD static void put_mode(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    const struct remedy *remedy = &finding->remedy;
    struct text *text = wording->text;
    put_label(text, "Now:");
    if (remedy->mode == FIX_OFF)
        text_puts(text, "No ZEALIGN_FIX mode can help: ");
    else
        text_printf(text, "Run with ZEALIGN_FIX=%s", fix_mode_name(remedy->mode));
    text_puts(text, remedy->mode == FIX_OFF ? "" : ": ");
    finding_put_reason(text, finding);
    text_putc(text, '.');
    if (remedy->advice == ADVICE_large_granule)
        text_printf(text, " The objects that are live now would take %s in place of %s.",
                    SHORT_SIZE(finding->held_physical + remedy->least_bytes),
                    SHORT_SIZE(finding->held_physical));
    else if (remedy->least_bytes)
        text_printf(text, " That adds at least %s of device memory.",
                    SHORT_SIZE(remedy->least_bytes));
}

/* Rounding the large sizes alone is not enough: in a pool, a small chunk misplaces the next. */
static const char *source_change(const struct finding *finding)
{
    if (finding->asked_size)
        return "Upgrade the SYCL runtime (2025.3.2 asks about the real size)";
    if (finding->cause == CAUSE_address_refused && !finding->granularity &&
        finding->page_size == finding->legal_size)
        return "Use another size, or map it in smaller pieces";
    if (finding->size == 0 || finding->cause == CAUSE_size_negative)
        return "Find out why the caller asks for such a size";
    if (!finding->granularity)
        return "Round each size, address and offset to the page size that it needs";
    return "Round the size and the address of each chunk of {granularity} or more to "
           "{granularity}. Smaller chunks can stay as they are";
}

COLD static void put_headline(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    const struct frames call_path = frames_call_path(wording->stack);
    const struct site *request = &wording->request;
    const struct frame *place = finding->has_account && request->stack.count
                                    ? request->stack.items
                                    : frames_own_place(&call_path);
    if (strcmp(rule_family(rules[finding->rule].name), RULE_FAMILY) == 0)
        say(wording, "the GPU driver refused {size}");
    else if (shortages[finding->cause].headline)
        say(wording, shortages[finding->cause].headline);
    else
        text_puts(wording->text, rules[finding->rule].summary);
    if (place) {
        text_puts(wording->text, ", in ");
        if (place == request->stack.items && request->script)
            site_put_native(wording->text, request);
        else
            frame_put(wording->text, place);
    }
    frame_put_script(wording->text, frames_user_line(wording->stack));
}

COLD static void put_notes(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    if (finding->is_unproven) {
        put_label(wording->text, "Note:");
        say(wording, "That is what Intel's releases up to " NEWEST_KNOWN_NAME " do. This driver "
                     "is not known to zealign, and may differ.");
    }
    if (finding->follows_seq) {
        put_label(wording->text, "Note:");
        say(wording, "This follows the refusal of call {follows_seq}: its thread has made nothing "
                     "since, and seems to be unwinding. Mend that first.");
    }
    if (switch_is_blocked(finding->switch_state)) {
        put_label(wording->text, "Note:");
        text_printf(wording->text, "Here fit acts as grow: %s.",
                    switch_reasons[finding->switch_state]);
    }
}

COLD static void choose_sites(struct wording *wording)
{
    struct site_choice choice;
    sites_choose(&choice, wording->finding->paths, PATHS_LISTED, wording->stack);
    choice.lists_only_growing = wording->finding->rule == RULE_GROWTH;
    sites_largest(&choice, wording->sites, COUNT_OF(wording->sites));
    wording->request = sites_of_path(&choice, choice.count);
}

COLD void finding_put_message(struct text *text, const struct finding *finding,
                              const struct frames *stack, const struct frames *query_stack)
{
    struct wording wording = {text, finding, stack, .query_stack = query_stack};
    choose_sites(&wording);
    const enum advice advice = finding->remedy.advice;
    put_headline(&wording);
    put_label(text, "What:");
    say(&wording, finding->seq ? "Call {seq}" : "");
    const struct frame *owner = frames_owner(stack);
    /* The function by which their code entered the runtime. */
    if (finding->seq && owner > stack->items && *owner[-1].function) {
        text_puts(text, ", from ");
        frame_put(text, owner - 1);
    }
    text_puts(text, finding->seq ? ": " : "");
    say(&wording, cause_texts[finding->cause]);
    put_notes(&wording);
    put_holders(&wording);
    if (finding->has_account)
        put_notes_on_memory(&wording);
    if (advice == ADVICE_NONE && shortages[finding->cause].now)
        put_way_out(&wording);
    if (finding->rule == RULE_GROWTH && wording.sites->source == SOURCE_ASYNC_MALLOC) {
        put_label(text, "Now:");
        say(&wording, advice_on_growth(&wording, 0));
        text_cut(text, text->length - 1);
    }
    if (advice != ADVICE_NONE && advice != ADVICE_nothing_failed)
        put_mode(&wording);
    if (advice != ADVICE_NONE && finding->rule != RULE_FIX_OUT_OF_MEMORY) {
        put_label(text, "For good:");
        say(&wording, source_change(finding));
        text_putc(text, '.');
    }
    fold(text);
}
