/* What a graph has recorded, as a value. */
#ifndef FX_NODES_H
#define FX_NODES_H

#include "base/data/list.h"
#include "core/queue/queue.h"

#define FX_NO_NODE SIZE_MAX

/* Followed in memory by its edges and its arguments. */
typedef struct fx_node {
    falx_node_info info;
    fx_command command;        /* a copy, with no dependencies or signal */
    const falx_kernel *kernel; /* of a launch, even of an empty range */
    uint64_t queue;            /* the id of the first stream of the one that recorded it, or 0 */
    falx_event *event;         /* a reference to what it signalled, or NULL */
    bool signals, is_timed;    /* that event, in a replay */
} fx_node;

/* What must outlive all replays. */
typedef struct fx_holding {
    fx_counted counted;
    void (*release)(void *data);
    void *data;
} fx_holding;

/* Zeros are empty. All the items are references. */
typedef struct fx_nodes {
    fx_list nodes;     /* of fx_node, each after those that it follows */
    fx_list outside;   /* of the falx_event that they wait for and do not signal */
    fx_list inherited; /* of fx_holding, from the graphs that nodes were copied from */
} fx_nodes;

static inline fx_node *fx_node_at(const fx_nodes *all, size_t index)
{
    return all->nodes.items[index];
}

/* Adds one like `model`, of which only the info's edges are read, with references of its own. */
falx_status fx_nodes_add(fx_nodes *all, const fx_node *model);
/* Unless it is there already. */
falx_status fx_nodes_add_outside(fx_nodes *all, falx_event *event);
falx_status fx_nodes_inherit(fx_nodes *all, const fx_list *holdings);
/* `copy` is empty, and has to be freed even after a failure. */
falx_status fx_nodes_copy(fx_nodes *copy, const fx_nodes *all);

typedef struct fx_node_counts {
    size_t nodes, outside, inherited;
} fx_node_counts;

/* The second undoes all additions since the first. */
fx_node_counts fx_nodes_count(const fx_nodes *all);
void fx_nodes_truncate(fx_nodes *all, fx_node_counts counts);
void fx_nodes_free(fx_nodes *all);

/* NULL if out of memory. */
fx_holding *fx_holding_create(void (*release)(void *data), void *data);
void fx_holding_release(void *holding);

#endif
