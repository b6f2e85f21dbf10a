/* Fills in a finding's sentences, and lays them out. */
#include "common/finding/wording.h"
#include "common/base/escape.h"
#include "common/driver/releases.h"
#include "common/finding/frame_names.h"

#define TEXT(id, text) (text),
static const char *const cause_texts[CAUSE_COUNT] = {"", CAUSES(TEXT)};
static const char *const advice_texts[ADVICE_COUNT] = {"", ADVICES(TEXT)};

struct wording {
    struct text *text;
    const struct finding *finding;
    const struct frames *stack, *query_stack;
};

enum {
    WIDTH = 96, /* of a line, before the two or four spaces by which it is indented when shown */
    LABEL_WIDTH = 10
};

/* Breaks the last line at spaces until it fits, with the rest under the label's text. */
static void fold(struct text *text)
{
    const char *newline = strrchr(text->data, '\n');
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
        text_printf(text, "%*s", LABEL_WIDTH, "");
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
    text_printf(text, "\n%-*s", LABEL_WIDTH, label);
}

static void say(const struct wording *wording, const char *sentence);

static bool is_name(const char *at, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(at, name, length) == 0 && strchr("}!#", at[length]);
}

static void put_number(struct text *text, enum number_kind kind, char style, uint64_t value)
{
    if (kind == NUMBER_ADDRESS)
        text_hex(text, value);
    else if (kind == NUMBER_BUILD)
        text_puts(text, driver_name((uint32_t)value).chars);
    else if (kind == NUMBER_PLAIN || style == '#')
        text_decimal(text, value);
    else
        text_puts(text, style == '!' ? EXACT_SIZE(value) : SHORT_SIZE(value));
}

static void put_sites(const struct wording *wording)
{
    const struct share *sites = wording->finding->sites;
    for (size_t i = 0; i < COUNT_OF(wording->finding->sites) && sites[i].bytes; i++) {
        put_label(wording->text, i ? "" : "Made by:");
        text_printf(wording->text, "%s in %" PRIu64 " object%s from ", SHORT_SIZE(sites[i].bytes),
                    sites[i].count, sites[i].count == 1 ? "" : "s");
        if (sites[i].frames->count)
            frame_put(wording->text, frames_own_place(sites[i].frames));
    }
}

static void put_account(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    struct text *text = wording->text;
    put_label(text, "Held:");
    if (finding->card_name) {
        text_puts(text, "Card ");
        escape_visible(text, finding->card_position);
        text_puts(text, ", ");
        escape_visible(text, finding->card_name);
        say(wording, ", has {device_memory}. This process holds {held_physical} there");
    } else if (finding->cause == CAUSE_address_space_full) {
        say(wording, "This process holds {held_reserved} of reservations");
    } else if (finding->device_memory && finding->device &&
               finding->cause != CAUSE_host_memory_full) {
        say(wording, "The device has {device_memory}. This process holds {held_physical} in "
                     "physical objects");
    } else {
        say(wording, "This process holds {held_physical} of such memory");
    }
    for (size_t i = 0; i < COUNT_OF(finding->holders) && finding->holders[i].bytes; i++) {
        text_printf(text, "%s %s by ", i ? "," : ":", SHORT_SIZE(finding->holders[i].bytes));
        escape_visible(text, finding->holders[i].module);
    }
    say(wording, finding->without_holder
                     ? "; {without_holder} in small allocations has no known holder."
                     : ".");
    if (finding->borrowed)
        say(wording,
            " Another {borrowed} is one card's memory that was made resident on another. That is "
            "reported to be mirrored in host RAM (intel/compute-runtime issue 968).");
    if (finding->added_bytes)
        say(wording, " The fix has added {added_bytes}.");
    if (finding->granularity)
        say(wording,
            " The query fix told the program of {granularity} pages. Rounding to those does not "
            "explain this; multiplying them would. ZEALIGN_FIX=fit changes no answer.");
}

static void put_blame(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    if (finding->asked_size)
        say(wording, "The program asked async_malloc for {asked_size!}, and SYCL rounded that. ");
    if (finding->query_seq) {
        say(wording, "Call {query_seq} asked for the page size of {query_size!} and was told "
                     "{query_answer} (");
        frames_put_site(wording->text, wording->query_stack);
        text_puts(wording->text, "). ");
    } else if (finding->rule == RULE_UNALIGNED_SIZE || finding->rule == RULE_UNALIGNED_ADDRESS) {
        say(wording, "No earlier page-size query explains it; the caller chose it. ");
    }
}

/* `at` is just past the opening brace. */
static void put_named(const struct wording *wording, const char *at)
{
    const struct finding *finding = wording->finding;
    struct text *text = wording->text;
    if (is_name(at, "call")) {
        text_puts(text, call_names[finding->call]);
    } else if (is_name(at, "result")) {
        text_puts(text, RESULT_NAME(finding->result));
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

static void put_mode(const struct wording *wording)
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

static void put_headline(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    const struct frame *place = frames_own_place(wording->stack);
    if (strcmp(rule_family(rules[finding->rule].name), RULE_FAMILY) == 0)
        say(wording, "the GPU driver refused {size}");
    else
        text_puts(wording->text, rules[finding->rule].summary);
    if (place) {
        text_puts(wording->text, ", in ");
        frame_put(wording->text, place);
    }
}

static void put_notes(const struct wording *wording)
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

void finding_put_message(struct text *text, const struct finding *finding,
                         const struct frames *stack, const struct frames *query_stack)
{
    const struct wording wording = {text, finding, stack, query_stack};
    const enum advice advice = finding->remedy.advice;
    put_headline(&wording);
    put_label(text, "What:");
    say(&wording, finding->seq ? "Call {seq}" : "");
    const struct frame *owner = frames_owner(stack);
    if (owner > stack->items && *owner[-1].function) { /* by which their code entered the runtime */
        text_puts(text, ", from ");
        frame_put(text, owner - 1);
    }
    text_puts(text, finding->seq ? ": " : "");
    say(&wording, cause_texts[finding->cause]);
    put_notes(&wording);
    if (finding->rule == RULE_OUT_OF_MEMORY || finding->rule == RULE_FIX_OUT_OF_MEMORY ||
        finding->card_position)
        put_account(&wording);
    put_sites(&wording);
    if (advice != ADVICE_NONE && advice != ADVICE_nothing_failed)
        put_mode(&wording);
    if (advice != ADVICE_NONE && finding->rule != RULE_FIX_OUT_OF_MEMORY) {
        put_label(text, "For good:");
        say(&wording, source_change(finding));
        text_putc(text, '.');
    }
    fold(text);
}
