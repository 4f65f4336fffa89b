/* Sub-devices of the host: each is a pool of its own, on some of its parent's cores. */
#include "backend/native_cpu/host/topology.h"
#include "backend/native_cpu/pool.h"
#include "base/support/error.h"

#include <stdlib.h>

typedef struct family {
    struct family *next;
    fx_device_desc *descs;
    fx_cpu_pool pools[];
} family;

static falx_status new_family(size_t count, family **made)
{
    static _Atomic(family *) families; /* they are never freed */
    *made = aligned_alloc(alignof(family), sizeof(family) + count * sizeof(fx_cpu_pool));
    fx_device_desc *descs = calloc(count, sizeof *descs);
    if (!*made || !descs) {
        free(*made);
        free(descs);
        return FX_NO_MEMORY("sub-devices");
    }
    (*made)->descs = descs;
    (*made)->next = atomic_exchange(&families, *made);
    return FALX_OK;
}

static falx_status make_parts(const fx_device_desc *device, const fx_cpu_thread *threads,
                              size_t thread_count, const size_t *sizes, size_t count,
                              const fx_device_desc **parts)
{
    family *made;
    FX_TRY(new_family(count, &made));
    size_t units_left = device->info.num_compute_units;
    for (size_t i = 0; i < count; i++) {
        fx_core_set cores = {0};
        for (size_t t = 0; t < sizes[i]; t++)
            CPU_SET_S(threads++->number, sizeof cores, cores.bits);
        /* Under a cgroup's quota there are fewer units than cores, and the parts share them. */
        size_t others = fx_min(count - 1 - i, units_left);
        size_t units = fx_max(fx_min(units_left * sizes[i] / thread_count, units_left - others), 1);
        units_left -= fx_min(units, units_left);
        thread_count -= sizes[i];

        fx_cpu_pool_init(&made->pools[i], &cores, units, true);
        made->descs[i] = *device;
        made->descs[i].native = &made->pools[i];
        made->descs[i].info.num_compute_units = units;
    }
    *parts = made->descs;
    return FALX_OK;
}

falx_status fx_cpu_partition(const fx_device_desc *device, size_t *count,
                             const fx_device_desc **parts)
{
    const fx_core_set *cores = &((const fx_cpu_pool *)device->native)->cores;
    size_t thread_count = (size_t)CPU_COUNT_S(sizeof *cores, cores->bits);
    fx_cpu_thread *threads = calloc(thread_count, sizeof *threads);
    size_t *sizes = calloc(thread_count, sizeof *sizes);
    falx_status status = threads && sizes ? fx_cpu_list_threads(cores, threads, &thread_count)
                                          : FX_NO_MEMORY("sub-devices");
    if (status == FALX_OK) {
        *count = *count ? *count : fx_cpu_count_nodes(threads, thread_count);
        fx_cpu_divide(threads, thread_count, *count, sizes);
        status = make_parts(device, threads, thread_count, sizes, *count, parts);
    }
    free(threads);
    free(sizes);
    return status;
}
