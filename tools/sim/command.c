#include "sim/command.h"

#include <stdlib.h>

bool commands_reserve(struct commands *commands, size_t more)
{
    if (more <= commands->capacity - commands->count)
        return true;
    const size_t capacity = 2 * (commands->count + more);
    struct command *items = reallocarray(commands->items, capacity, sizeof *items);
    if (items)
        *commands = (struct commands){items, commands->count, capacity};
    return items != NULL;
}

struct command *commands_add(struct commands *commands, const struct command *command)
{
    mark_hold(command->subject);
    mark_hold(command->done);
    if (command->launch)
        launch_hold(command->launch);
    if (command->pattern)
        command->pattern->holders++;
    commands->items[commands->count] = *command;
    return &commands->items[commands->count++];
}

void command_release(const struct command *command)
{
    mark_release(command->subject);
    mark_release(command->done);
    if (command->launch)
        launch_release(command->launch);
    if (command->pattern && --command->pattern->holders == 0)
        free(command->pattern);
}

void commands_clear(struct commands *commands)
{
    for (size_t i = 0; i < commands->count; i++)
        command_release(&commands->items[i]);
    commands->count = 0;
}
