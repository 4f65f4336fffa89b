#include "backend/native_cpu/host/topology.h"

typedef enum level {
    NODES,
    CORES,
    THREADS
} level;

/* How many threads from the first on are of its node or core. */
static size_t group_size(const fx_cpu_thread *threads, size_t count, level of)
{
    size_t size = 1;
    while (of != THREADS && size < count && threads[size].node == threads->node &&
           (of == NODES || threads[size].core == threads->core))
        size++;
    return size;
}

static size_t count_groups(const fx_cpu_thread *threads, size_t count, level of)
{
    size_t groups = 0;
    for (size_t at = 0; at < count; at += group_size(threads + at, count - at, of))
        groups++;
    return groups;
}

size_t fx_cpu_count_nodes(const fx_cpu_thread *threads, size_t count)
{
    return count_groups(threads, count, NODES);
}

/* Each run takes whole groups for as long as that brings it nearer to an equal share. */
static void gather_groups(const fx_cpu_thread *threads, size_t count, level of, size_t runs,
                          size_t *sizes)
{
    size_t groups = count_groups(threads, count, of);
    for (; runs > 0; runs--) {
        size_t size = 0;
        for (; groups >= runs; groups--) {
            size_t next = group_size(threads + size, count - size, of);
            if (size > 0 && runs * (2 * size + next) > 2 * count)
                break;
            size += next;
        }
        *sizes++ = size;
        threads += size;
        count -= size;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): it goes one level deeper, twice at most.
static void divide(const fx_cpu_thread *threads, size_t count, level of, size_t runs, size_t *sizes)
{
    size_t groups = count_groups(threads, count, of);
    if (groups >= runs) {
        gather_groups(threads, count, of, runs, sizes);
        return;
    }
    /* Each group gets its share of the runs, leaving the others at least one and no more than they
     * have threads. */
    for (; count > 0; groups--) {
        size_t size = group_size(threads, count, of);
        size_t share = (runs * size + count / 2) / count;
        share = fx_max(share, runs > count - size ? runs - (count - size) : 1);
        share = fx_min(share, fx_min(size, runs - (groups - 1)));
        divide(threads, size, of == NODES ? CORES : THREADS, share, sizes);
        threads += size;
        count -= size;
        sizes += share;
        runs -= share;
    }
}

void fx_cpu_divide(const fx_cpu_thread *threads, size_t count, size_t runs, size_t *sizes)
{
    divide(threads, count, NODES, runs, sizes);
}
