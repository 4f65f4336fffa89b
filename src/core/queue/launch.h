#ifndef FX_QUEUE_LAUNCH_H
#define FX_QUEUE_LAUNCH_H

#include "core/queue/command.h"

/* For a command that has its shape: checks the arguments, and makes `block` hold them. */
falx_status fx_launch_set_args(const falx_kernel *kernel, const falx_arg *args, size_t count,
                               char block[FX_ARG_BLOCK_ROOM], fx_command *command);

#endif
