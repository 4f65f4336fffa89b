/* How a graph is replayed: runs of nodes that the back end has as graphs of its own, and single
 * nodes between them. Held replays keep a plan alive that the graph has dropped. */
#ifndef FX_PLAN_H
#define FX_PLAN_H

#include "core/graph/nodes.h"

typedef struct fx_part {
    size_t first, count; /* of the nodes */
    size_t args_at, arg_bytes;
    bool signals; /* an event, in one of its nodes */
    fx_native_graph *native;
} fx_part;

typedef struct fx_plan {
    fx_counted counted;
    const fx_backend *backend;
    fx_list programs;
    bool signals_untimed; /* an event, in one of its parts */
    char *args;           /* of all parts; the graph's lock guards them and the flag */
    bool has_old_args;
    size_t part_count;
    fx_part parts[];
} fx_plan;

falx_status fx_plan_create(const fx_nodes *all, const fx_device_context *device_context,
                           fx_plan **created);
/* Takes the arguments that the nodes have now. */
void fx_plan_refresh_args(fx_plan *plan, const fx_nodes *all);

/* Accepts NULL. */
static inline void fx_plan_release(fx_plan *plan)
{
    if (plan)
        fx_counted_release(&plan->counted);
}

#endif
