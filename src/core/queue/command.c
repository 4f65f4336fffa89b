#include "core/queue/command.h"

#include <string.h>

size_t fx_command_storage_bytes(const fx_command *command)
{
    return command->after.count * sizeof(fx_signal *) + command->arg_bytes;
}

void fx_command_copy(fx_command *copy, const fx_command *command, void *storage)
{
    *copy = *command;
    copy->after.signals = (fx_signal **)storage;
    for (size_t i = 0; i < command->after.count; i++)
        copy->after.signals[i] = fx_signal_retain(command->after.signals[i]);
    void *args = (void *)(copy->after.signals + copy->after.count);
    if (command->work.kind == FX_WORK_LAUNCH)
        copy->work.launch.args = memcpy(args, command->work.launch.args, command->arg_bytes);
    if (command->work.kind == FX_WORK_REPLAY) {
        copy->work.replay.args = memcpy(args, command->work.replay.args, command->arg_bytes);
        fx_refs_add(&copy->plan->refs);
    }
    if (copy->signal)
        fx_signal_retain(copy->signal);
    falx_program_retain(copy->program);
}

void fx_command_release(fx_command *copy)
{
    for (size_t i = 0; i < copy->after.count; i++)
        fx_signal_release(copy->after.signals[i]);
    fx_signal_release(copy->signal);
    falx_program_release(copy->program);
    if (copy->work.kind == FX_WORK_REPLAY)
        fx_counted_release(copy->plan);
}
