/* A command is one value, from the public call that checks it to the driver. The direct path takes
 * the caller's, and the backlog and the trace each keep a copy. */
#ifndef FX_COMMAND_H
#define FX_COMMAND_H

#include "base/threads/thread.h"
#include "core/program/program.h"
#include "core/signal/signal.h"

typedef enum fx_role {
    FX_ROLE_WORK,
    FX_ROLE_WAIT,  /* later commands wait for its dependencies */
    FX_ROLE_SIGNAL /* follows all earlier commands, and later ones follow it */
} fx_role;

typedef struct fx_dependencies {
    fx_signal **signals;
    size_t count;
} fx_dependencies;

/* What a later layer counts. */
typedef struct fx_counted {
    fx_refs refs;
    void (*destroy)(struct fx_counted *counted);
} fx_counted;

/* Accepts NULL. */
static inline void fx_counted_release(fx_counted *counted)
{
    if (counted && fx_refs_drop(&counted->refs))
        counted->destroy(counted);
}

typedef struct fx_command {
    fx_role role;
    bool bounds_range; /* of an annotation: its end if the command has a name, and else its start */
    fx_work work;

    /* Of a launch. The program keeps the name and the function valid. */
    falx_program *program;
    const char *name;
    size_t arg_bytes; /* also of a replay */
    fx_counted *plan; /* set only for a replay, whose graph it keeps valid */

    /* Runs on the host, and the back end gets nothing. If there is work, the task gets the
     * command's own `work` in place of `task_data`, and its result is a falx_status. */
    int (*task)(void *data, falx_status before);
    void *task_data;
    fx_signal_mask blocked_signals; /* by the thread that submitted a user's task */

    /* Submission sets these from the caller's falx_order. */
    fx_dependencies after;
    fx_signal *signal; /* NULL if nothing asks when it ends */
} fx_command;

/* A command that does nothing yet. An initialiser would clear all of the work, with a string
 * instruction that is slow to start. */
static inline void fx_command_init(fx_command *command, fx_role role)
{
    command->role = role;
    command->bounds_range = false;
    command->work.kind = FX_WORK_NONE;
    command->program = NULL;
    command->name = NULL;
    command->arg_bytes = 0;
    command->task = NULL;
    command->task_data = NULL;
    command->after = (fx_dependencies){0};
    command->signal = NULL;
}

/* Makes a copy that outlives the call: it has references of its own, and its dependencies and
 * arguments lie in `storage`, which is aligned for a pointer. */
size_t fx_command_storage_bytes(const fx_command *command);
void fx_command_copy(fx_command *copy, const fx_command *command, void *storage);
/* Drops a copy's references. */
void fx_command_release(fx_command *copy);

/* The state that a dependency must have reached for the command to start in that native context. */
static inline fx_signal_state fx_command_needs(const fx_command *command,
                                               const fx_signal *dependency,
                                               const fx_signal_pool *within)
{
    return !command->task && fx_signal_is_native_to(dependency, within) ? FX_SIGNAL_ISSUED
                                                                        : FX_SIGNAL_DONE;
}

#endif
