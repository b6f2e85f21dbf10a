/* Writes findings, stacks and holders as JSON. */
#include "common/finding/finding_json.h"
#include "common/account/sites.h"
#include "common/base/json_out.h"
#include "common/contract/call.h"

/* The most that one frame can take once escaped, with its keys. */
#define FRAME_ROOM (6 * (size_t)PATH_MAX + 256)

static void put_place(struct text *text, const struct frame *frame)
{
    json_optional_string(text, KEY(function), frame->function);
    json_optional_string(text, KEY(file), frame->file);
    json_optional_number(text, KEY(line), frame->line);
}

static void put_frame(struct text *text, const struct frame *frame, bool for_log)
{
    (for_log ? json_optional_string : json_string)(text, KEY(module), frame->module);
    json_hex(text, KEY(offset), frame->offset);
    json_optional_string(text, KEY(build_id), for_log ? frame->build_id : "");
    put_place(text, frame);
}

/* The log's text cannot grow, so there a stack ends while the record's other fields still fit. */
void stack_put_json(struct text *text, const char *key, const struct frames *stack)
{
    JSON_OBJECTS(text, key,
                 i < stack->count && (text->grow || text->capacity - text->length > 2 * FRAME_ROOM),
                 put_frame(text, &stack->items[i], !text->grow));
}

static void put_holder(struct text *text, const struct holder *holder, enum holding which)
{
    json_string(text, KEY(module), holder->module);
    json_number(text, KEY(bytes), which == HELD_AT_PEAK ? holder->at_peak : holder->bytes);
    json_optional_number(text, KEY(peak), which == HELD_NOW_AND_AT_PEAK ? holder->at_peak : 0);
}

void holders_put_json(struct text *text, const struct holder *holders, size_t most,
                      enum holding which)
{
    JSON_OBJECTS(text, KEY(holders), i < most && holders[i].module,
                 put_holder(text, &holders[i], which));
}

static void put_site(struct text *text, const struct site *site)
{
    const size_t most_frames = 6;
    json_number(text, KEY(bytes), site->held.bytes);
    json_number(text, KEY(count), site->held.count);
    json_bool(text, KEY(growing), site->is_growing);
    json_optional_string(text, KEY(source), source_names[site->source]);
    const struct frames native = frames_native(&site->stack);
    stack_put_json(text, KEY(stack),
                   &(struct frames){min_u64(native.count, most_frames), native.items});
    if (site->script)
        put_place(text, site->script);
}

NOINLINE static void put_sites(struct text *text, const struct finding *finding,
                               const struct frames *stack)
{
    struct site_choice choice;
    struct site sites[3] = {0};
    sites_choose(&choice, finding->paths, COUNT_OF(finding->paths), stack);
    sites_largest(&choice, sites, COUNT_OF(sites));
    JSON_OBJECTS(text, KEY(sites), i < COUNT_OF(sites) && sites[i].held.bytes,
                 put_site(text, &sites[i]));
}

/* Whether a finding has this number even where it is 0. */
static bool always_has(const struct finding *finding, enum field field)
{
    return finding->seq && ((field == FIELD_size && call_has_size(finding->call)) ||
                            (field == FIELD_address && call_has_address(finding->call, false)) ||
                            (field == FIELD_physical && call_has_physical(finding->call, false)));
}

void finding_put_json(struct text *text, const struct finding *finding, const struct frames *stack)
{
    for (size_t i = 0; i < FINDING_NUMBER_COUNT; i++)
        if (finding->numbers[i] || always_has(finding, finding_numbers[i].field))
            (finding_numbers[i].kind == NUMBER_ADDRESS ? json_hex : json_number)(
                text, field_names[finding_numbers[i].field], finding->numbers[i]);
    if (finding->has_result)
        json_word(text, KEY(result), RESULT_NAME(finding->result));
    json_optional_string(text, KEY(no_switch), switch_state_names[finding->switch_state]);
    if (finding->accessor) {
        json_string(text, KEY(accessor), finding->accessor);
        json_bool(text, KEY(is_write), finding->is_write);
    }
    if (finding->card_name)
        json_string(text, KEY(name), finding->card_name);
    if (finding->card_position)
        json_string(text, KEY(position), finding->card_position);
    if (finding->card_number)
        json_string(text, KEY(card), finding->card_number);
    if (finding->card_pci)
        json_optional_string(text, KEY(pci), finding->card_pci);
    if (finding->is_of_host)
        json_bool(text, KEY(host_memory), true);
    holders_put_json(text, finding->holders, COUNT_OF(finding->holders), HELD_NOW);
    put_sites(text, finding, stack);
}
