/* An ordering bug for the random programs to catch: a command with several dependencies does not
 * wait for the last in its stream. The linker's --wrap puts this inside the library. */
#include "core/queue/streams.h"

falx_status real_issue(falx_queue *queue,
                       const fx_command *command) __asm__("__real_fx_streams_issue");
falx_status wrap_issue(falx_queue *queue,
                       const fx_command *command) __asm__("__wrap_fx_streams_issue");

falx_status wrap_issue(falx_queue *queue, const fx_command *command)
{
    fx_command careless = *command;
    careless.after.count -= careless.after.count > 1;
    return real_issue(queue, &careless);
}
