/* Asks hwloc, which is opened here, for the NUMA node and the core of each logical core. */
#include "backend/native_cpu/host/topology.h"

#include "backend/native_cpu/host/hwloc_api.h"
#include "base/support/error.h"
#include "base/system/dynlib.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNKNOWN UINT_MAX

typedef struct hwloc_library {
#define MEMBER(result, name, parameters) result(*name) parameters;
    FX_HWLOC_FUNCTIONS(MEMBER)
#undef MEMBER
} hwloc_library;

static int compare_numbers(const void *number, const void *thread)
{
    return *(const int *)number - (int)((const fx_cpu_thread *)thread)->number;
}

static int compare_threads(const void *left, const void *right)
{
    const fx_cpu_thread *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    if (a->core != b->core)
        return a->core < b->core ? -1 : 1;
    return (int)a->number - (int)b->number;
}

/* The first object wins: a later node near the same cores is other memory, such as HBM. */
static void label(const hwloc_library *hwloc, hwloc_topology_t topology, int type,
                  fx_cpu_thread *threads, size_t count)
{
    int depth = hwloc->hwloc_get_type_depth(topology, type);
    hwloc_obj_t object;
    for (unsigned i = 0; (object = hwloc->hwloc_get_obj_by_depth(topology, depth, i)); i++) {
        hwloc_const_bitmap_t cores;
        memcpy((void *)&cores, (const char *)object + FX_HWLOC_CPUSET_OFFSET, sizeof(void *));
        for (int at = -1; (at = hwloc->hwloc_bitmap_next(cores, at)) >= 0;) {
            fx_cpu_thread *thread = bsearch(&at, threads, count, sizeof *threads, compare_numbers);
            if (thread && type == FX_HWLOC_OBJ_CORE)
                thread->core = i;
            else if (thread && thread->node == UNKNOWN)
                thread->node = i;
        }
    }
}

static falx_status ask_hwloc(void *library, fx_cpu_thread *threads, size_t count)
{
    static const fx_symbol symbols[] = {
#define SYMBOL(result, name, parameters) {#name, offsetof(hwloc_library, name), true},
        FX_HWLOC_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    hwloc_library hwloc;
    hwloc_topology_t topology;
    FX_TRY(fx_dynlib_bind(library, "libhwloc", symbols, FX_COUNT(symbols), &hwloc));
    if (hwloc.hwloc_topology_init(&topology) != 0)
        return FX_NO_MEMORY("the host's topology");
    bool loaded = hwloc.hwloc_topology_load(topology) == 0;
    if (loaded) {
        label(&hwloc, topology, FX_HWLOC_OBJ_NUMANODE, threads, count);
        label(&hwloc, topology, FX_HWLOC_OBJ_CORE, threads, count);
    }
    hwloc.hwloc_topology_destroy(topology);
    return loaded ? FALX_OK
                  : FX_FAIL(FALX_ERROR_DRIVER, "hwloc cannot read the host's topology; `lstopo` "
                                               "may say why");
}

falx_status fx_cpu_list_threads(const fx_core_set *wanted, fx_cpu_thread *threads, size_t *count)
{
    static const char *const names[] = {"libhwloc.so.15", NULL};
    *count = 0;
    for (unsigned number = 0; number < FX_MAX_CORES; number++)
        if (CPU_ISSET_S(number, sizeof *wanted, wanted->bits))
            threads[(*count)++] = (fx_cpu_thread){number, UNKNOWN, FX_MAX_CORES + number};

    void *library;
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_dynlib_open(names, &library);
    if (status == FALX_OK)
        status = ask_hwloc(library, threads, *count);
    else if (access("/sys/devices/system/node/node1", F_OK) != 0)
        status = FALX_OK; /* one node, so there is nothing to keep together */
    else
        status = FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                         "finding the NUMA nodes needs hwloc 2, but %s; install libhwloc15",
                         falx_last_error());
    qsort(threads, *count, sizeof *threads, compare_threads);
    return fx_error_restore(&saved, status);
}
