/* Finds a function's entry in .eh_frame, and runs its instructions up to an address. The formats
 * are those of DWARF 5, section 6.4, and of the Linux Standard Base's "Exception Frames". */
#include "os/unwind_rule.h"

/* DWARF's numbers for the registers. */
enum {
#if defined(__aarch64__)
    FRAME_POINTER = 29,
    STACK_POINTER = 31
#else
    FRAME_POINTER = 6,
    STACK_POINTER = 7
#endif
};

/* DW_EH_PE_: how an address is encoded. */
enum {
    FORMAT_BITS = 0x0f,
    ABSPTR = 0x00,
    ULEB128 = 0x01,
    UDATA2 = 0x02,
    UDATA4 = 0x03,
    UDATA8 = 0x04,
    SLEB128 = 0x09,
    SDATA2 = 0x0a,
    SDATA4 = 0x0b,
    SDATA8 = 0x0c,
    DATAREL = 0x30
};

/* DW_CFA_. The last three have an operand in their low six bits. */
enum instruction {
    NOP = 0x00,
    ADVANCE_LOC1 = 0x02,
    ADVANCE_LOC2 = 0x03,
    ADVANCE_LOC4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEF_CFA = 0x0c,
    DEF_CFA_REGISTER = 0x0d,
    DEF_CFA_OFFSET = 0x0e,
    DEF_CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_EXTENDED_SF = 0x11,
    DEF_CFA_SF = 0x12,
    DEF_CFA_OFFSET_SF = 0x13,
    VAL_OFFSET = 0x14,
    VAL_OFFSET_SF = 0x15,
    VAL_EXPRESSION = 0x16,
    NEGATE_RA_STATE_WITH_PC = 0x2c,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0
};

/* DW_OP_ */
enum {
    DEREF = 0x06,
    BREG0 = 0x70
};

/* Past its end, or after anything that is not understood, it is broken and gives zeros. */
struct cursor {
    uintptr_t at, end;
    bool is_broken;
};

struct saved {
    enum saved_at at;
    int32_t offset;
};

/* A row of DWARF's table, with the only columns that a walk needs. */
struct row {
    enum frame_base base;
    int32_t top_offset;
    struct saved return_address, frame_pointer;
};

struct machine {
    uint64_t code_unit, return_column;
    int64_t data_unit;
    uint64_t address_encoding;
    bool has_extra_data;
    uintptr_t location;
    struct row row, first_row, remembered[4];
    size_t remembered_count;
};

static struct cursor take(struct cursor *cursor, uint64_t size)
{
    cursor->is_broken |= size > cursor->end - cursor->at;
    const uintptr_t start = cursor->at;
    cursor->at = cursor->is_broken ? cursor->end : start + size;
    return (struct cursor){cursor->is_broken ? cursor->at : start, cursor->at, cursor->is_broken};
}

static uint64_t read_fixed(struct cursor *cursor, size_t size)
{
    const struct cursor bytes = take(cursor, size);
    uint64_t value = 0;
    if (!bytes.is_broken) /* both architectures put the lowest byte first */
        memcpy(&value, (const void *)bytes.at, size);
    return value;
}

static uint64_t read_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
        const uint64_t byte = read_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && (byte & 0x40) ? value | UINT64_MAX << (shift + 7) : value;
    }
    cursor->is_broken = true;
    return 0;
}

static uint64_t read_unsigned(struct cursor *cursor)
{
    return read_leb128(cursor, false);
}

/* The number alone, whatever the encoding counts it from. */
static uint64_t read_encoded(struct cursor *cursor, uint64_t encoding)
{
    switch (encoding & FORMAT_BITS) {
    case ABSPTR:
    case UDATA8:
    case SDATA8:
        return read_fixed(cursor, 8);
    case UDATA4:
    case SDATA4:
        return read_fixed(cursor, 4);
    case UDATA2:
    case SDATA2:
        return read_fixed(cursor, 2);
    case ULEB128:
    case SLEB128:
        return read_unsigned(cursor);
    default:
        cursor->is_broken = true;
        return 0;
    }
}

static struct cursor cursor_at(const struct module *module, uintptr_t address)
{
    return (struct cursor){address, module_readable_end(module, address), !address};
}

/* The body of a record that starts with its length. */
static struct cursor record_at(const struct module *module, uintptr_t address)
{
    struct cursor cursor = cursor_at(module, address);
    return take(&cursor, read_fixed(&cursor, 4));
}

/* .eh_frame_hdr lists each function's start and its entry, in order. Gives the last entry that
 * starts at or before `address`, or 0. */
static uintptr_t search_index(const struct module *module, uintptr_t address, uintptr_t *start)
{
    const uintptr_t index = module_segment(module, PT_GNU_EH_FRAME);
    struct cursor cursor = cursor_at(module, index);
    const uint64_t version = read_fixed(&cursor, 1);
    const uint64_t section_encoding = read_fixed(&cursor, 1);
    const uint64_t count_encoding = read_fixed(&cursor, 1);
    const uint64_t pair_encoding = read_fixed(&cursor, 1);
    read_encoded(&cursor, section_encoding);
    const uint32_t count = (uint32_t)read_encoded(&cursor, count_encoding);
    const struct cursor pairs = take(&cursor, count * UINT64_C(8));
    if (pairs.is_broken || version != 1 || pair_encoding != (DATAREL | SDATA4))
        return 0;
    uintptr_t entry = 0;
    for (size_t low = 0, high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        int32_t pair[2];
        memcpy(pair, (const void *)(pairs.at + middle * sizeof pair), sizeof pair);
        if (index + (uintptr_t)pair[0] > address) {
            high = middle;
            continue;
        }
        *start = index + (uintptr_t)pair[0];
        entry = index + (uintptr_t)pair[1];
        low = middle + 1;
    }
    return entry;
}

/* Reads what the entries of many functions share (a CIE), and leaves `cursor` at its instructions.
 */
static void read_common(struct cursor *cursor, struct machine *machine)
{
    const uint64_t id = read_fixed(cursor, 4);
    const uint64_t version = read_fixed(cursor, 1);
    struct cursor letters = *cursor;
    while (read_fixed(cursor, 1))
        continue;
    machine->code_unit = read_unsigned(cursor);
    machine->data_unit = (int64_t)read_leb128(cursor, true);
    machine->return_column = version == 1 ? read_fixed(cursor, 1) : read_unsigned(cursor);
    uint64_t letter = read_fixed(&letters, 1);
    machine->has_extra_data = letter == 'z';
    cursor->is_broken |= id != 0 || (version != 1 && version != 3) || (letter && letter != 'z');
    if (!machine->has_extra_data)
        return;
    struct cursor extra = take(cursor, read_unsigned(cursor));
    while ((letter = read_fixed(&letters, 1))) {
        if (letter == 'R')
            machine->address_encoding = read_fixed(&extra, 1);
        else if (letter == 'P')
            read_encoded(&extra, read_fixed(&extra, 1));
        else if (letter == 'L')
            read_fixed(&extra, 1);
        else if (letter != 'B' && letter != 'G') /* such as 'S', the frame of a signal */
            extra.is_broken = true;
    }
    cursor->is_broken |= extra.is_broken;
}

static int32_t read_offset(struct cursor *cursor, bool is_signed, int64_t unit)
{
    int32_t offset = 0;
    cursor->is_broken |=
        __builtin_mul_overflow((int64_t)read_leb128(cursor, is_signed), unit, &offset);
    return offset;
}

/* The only expressions that are understood: the frame pointer plus an offset and, with `is_behind`,
 * the word there. */
static bool read_expression(struct cursor *cursor, bool is_behind, int32_t *offset)
{
    struct cursor body = take(cursor, read_unsigned(cursor));
    if (read_fixed(&body, 1) != BREG0 + FRAME_POINTER)
        return false;
    *offset = read_offset(&body, true, 1);
    return (!is_behind || read_fixed(&body, 1) == DEREF) && body.at == body.end && !body.is_broken;
}

/* Runs an instruction that says where a register is saved. */
static void save_register(struct machine *machine, struct cursor *cursor,
                          enum instruction instruction, uint64_t number)
{
    const bool is_return = number == machine->return_column;
    struct saved saved = {SAVED_UNKNOWN, 0};
    if (instruction == OFFSET_EXTENDED || instruction == OFFSET_EXTENDED_SF)
        saved =
            (struct saved){SAVED_FROM_TOP, read_offset(cursor, instruction == OFFSET_EXTENDED_SF,
                                                       machine->data_unit)};
    else if (instruction == RESTORE_EXTENDED)
        saved = is_return ? machine->first_row.return_address : machine->first_row.frame_pointer;
    else if (instruction == SAME_VALUE)
        saved.at = SAVED_IN_PLACE;
    else if (instruction == EXPRESSION)
        saved.at = read_expression(cursor, false, &saved.offset) ? SAVED_FROM_FRAME_POINTER
                                                                 : SAVED_UNKNOWN;
    else if (instruction == VAL_EXPRESSION)
        take(cursor, read_unsigned(cursor));
    else if (instruction == UNDEFINED)
        saved.at = SAVED_NOWHERE;
    else
        read_unsigned(cursor);

    if (is_return)
        machine->row.return_address = saved;
    else if (number == FRAME_POINTER)
        machine->row.frame_pointer = saved;
}

/* Runs an instruction that says where the frame's top is. */
static void define_top(struct machine *machine, struct cursor *cursor, enum instruction instruction)
{
    struct row *row = &machine->row;
    if (instruction == DEF_CFA_EXPRESSION) {
        row->base =
            read_expression(cursor, true, &row->top_offset) ? BASE_BEHIND_FRAME_POINTER : BASE_NONE;
        return;
    }
    if (instruction != DEF_CFA_OFFSET && instruction != DEF_CFA_OFFSET_SF) {
        const uint64_t number = read_unsigned(cursor);
        row->base = number == STACK_POINTER   ? BASE_STACK_POINTER
                    : number == FRAME_POINTER ? BASE_FRAME_POINTER
                                              : BASE_NONE;
    }
    const bool is_scaled = instruction == DEF_CFA_SF || instruction == DEF_CFA_OFFSET_SF;
    if (instruction != DEF_CFA_REGISTER)
        row->top_offset = read_offset(cursor, is_scaled, is_scaled ? machine->data_unit : 1);
}

static void run_plain(struct machine *machine, struct cursor *cursor, enum instruction instruction)
{
    switch (instruction) {
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location +=
            read_fixed(cursor, 1U << (instruction - ADVANCE_LOC1)) * machine->code_unit;
        break;
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
    case RESTORE_EXTENDED:
    case UNDEFINED:
    case SAME_VALUE:
    case REGISTER:
    case EXPRESSION:
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
    case VAL_EXPRESSION:
        save_register(machine, cursor, instruction, read_unsigned(cursor));
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
    case DEF_CFA_EXPRESSION:
        define_top(machine, cursor, instruction);
        break;
    case REMEMBER_STATE:
        cursor->is_broken |= machine->remembered_count == COUNT_OF(machine->remembered);
        if (!cursor->is_broken)
            machine->remembered[machine->remembered_count++] = machine->row;
        break;
    case RESTORE_STATE:
        cursor->is_broken |= machine->remembered_count == 0;
        if (!cursor->is_broken)
            machine->row = machine->remembered[--machine->remembered_count];
        break;
    case GNU_ARGS_SIZE:
        read_unsigned(cursor);
        break;
    case NOP:
    case NEGATE_RA_STATE: /* the walk strips the signature from every return address */
    case NEGATE_RA_STATE_WITH_PC:
        break;
    default:
        cursor->is_broken = true;
    }
}

/* Runs the instructions that hold at `address`. */
static bool run(struct machine *machine, struct cursor cursor, uintptr_t address)
{
    while (cursor.at < cursor.end && !cursor.is_broken && machine->location <= address) {
        const uint64_t byte = read_fixed(&cursor, 1);
        const uint64_t operand = byte % ADVANCE_LOC;
        if (byte >= OFFSET)
            save_register(machine, &cursor, byte >= RESTORE ? RESTORE_EXTENDED : OFFSET_EXTENDED,
                          operand);
        else if (byte >= ADVANCE_LOC)
            machine->location += operand * machine->code_unit;
        else
            run_plain(machine, &cursor, (enum instruction)byte);
    }
    return !cursor.is_broken;
}

/* Leaves the machine at the row for `address`. */
static bool find_row(const struct module *module, uintptr_t address, struct machine *machine)
{
    struct cursor entry = record_at(module, search_index(module, address, &machine->location));
    const uintptr_t link = entry.at;
    struct cursor common = record_at(module, link - read_fixed(&entry, 4));
    read_common(&common, machine);
    read_encoded(&entry, machine->address_encoding); /* its start, which the index gave */
    const uint64_t length = read_encoded(&entry, machine->address_encoding);
    if (machine->has_extra_data)
        take(&entry, read_unsigned(&entry));
    if (address - machine->location >= length || !run(machine, common, address))
        return false;
    machine->first_row = machine->row;
    return run(machine, entry, address);
}

struct unwind_rule unwind_rule_find(const struct module *module, uintptr_t return_address)
{
    struct machine machine = {0};
    const struct row *row = &machine.row;
    /* A call that never returns can be the last instruction of its function. */
    if (!find_row(module, return_address - 1, &machine))
        return (struct unwind_rule){.base = BASE_NONE};
    if (row->return_address.at != SAVED_FROM_TOP)
        return (struct unwind_rule){.base = row->return_address.at == SAVED_NOWHERE ? BASE_OUTERMOST
                                                                                    : BASE_NONE};
    return (struct unwind_rule){row->top_offset, row->return_address.offset,
                                row->frame_pointer.offset, (uint16_t)row->base,
                                (uint16_t)row->frame_pointer.at};
}
