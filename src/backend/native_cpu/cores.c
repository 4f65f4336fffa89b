#include "backend/native_cpu/cores.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* Room for 8,192 cores, the most that Linux can be built for. */
static cpu_set_t mask[8];
static size_t usable;

static void count_cores(void)
{
    long allowed = sched_getaffinity(getpid(), sizeof mask, mask) == 0
                       ? CPU_COUNT_S(sizeof mask, mask)
                       : sysconf(_SC_NPROCESSORS_ONLN);
    usable = allowed > 1 ? fx_min((size_t)allowed, fx_cgroup_quota("")) : 1;
}

size_t fx_cpu_usable_cores(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    return usable;
}

void fx_cpu_use_all_cores(void)
{
    sched_setaffinity(0, sizeof mask, mask);
}
