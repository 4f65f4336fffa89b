/* The host's logical cores, and how to divide them. */
#ifndef FX_CPU_TOPOLOGY_H
#define FX_CPU_TOPOLOGY_H

#include "base/system/cores.h"

/* In a list of these, those of one NUMA node stand together, and so do those of one core. */
typedef struct fx_cpu_thread {
    unsigned number; /* Linux's */
    unsigned node, core;
} fx_cpu_thread;

/* topology.c: lists the cores of `wanted`, for which `threads` has room. */
falx_status fx_cpu_list_threads(const fx_core_set *wanted, fx_cpu_thread *threads, size_t *count);

/* divide.c */
size_t fx_cpu_count_nodes(const fx_cpu_thread *threads, size_t count);
/* Cuts the list into 1 to `count` runs, and gives their sizes. They are as equal as they can be
 * while no NUMA node, and then no core, is cut unless there are more runs than those. */
void fx_cpu_divide(const fx_cpu_thread *threads, size_t count, size_t runs, size_t *sizes);

#endif
