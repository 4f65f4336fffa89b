#include "base/system/cores.h"

#include "base/system/openmp.h"

#include <pthread.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static fx_core_set allowed;
static size_t usable;

static void count_cores(void)
{
    if (sched_getaffinity(getpid(), sizeof allowed, allowed.bits) != 0)
        for (long core = sysconf(_SC_NPROCESSORS_ONLN); core-- > 0;)
            CPU_SET_S((size_t)core, sizeof allowed, allowed.bits);
    fx_add_cores_hidden_by_openmp(&allowed);
    int count = CPU_COUNT_S(sizeof allowed, allowed.bits);
    usable = count > 1 ? fx_min((size_t)count, fx_cgroup_quota("")) : 1;
}

const fx_core_set *fx_allowed_cores(void)
{
    pthread_once(&once, count_cores);
    return &allowed;
}

size_t fx_usable_cores(void)
{
    pthread_once(&once, count_cores);
    return usable;
}
