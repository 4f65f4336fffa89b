/* An ordering bug for the random programs to catch: a command with several dependencies does not
 * wait for the last in its stream. The linker's --wrap puts this inside the library. */
#include "core/queue.h"

falx_status real_issue(falx_queue *queue, const fx_work *work, fx_dependencies after,
                       fx_point *point) __asm__("__real_fx_lanes_issue");
falx_status wrap_issue(falx_queue *queue, const fx_work *work, fx_dependencies after,
                       fx_point *point) __asm__("__wrap_fx_lanes_issue");

falx_status wrap_issue(falx_queue *queue, const fx_work *work, fx_dependencies after,
                       fx_point *point)
{
    after.count -= after.count > 1;
    return real_issue(queue, work, after, point);
}
