#include "backend/opencl/neutral_thread.h"

void fx_thread_make_neutral(fx_thread_settings *saved)
{
    const fx_core_set *all = fx_allowed_cores();
    saved->float_mode = fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
    saved->was_bound = sched_getaffinity(0, sizeof saved->cores, saved->cores.bits) == 0 &&
                       !CPU_EQUAL_S(sizeof *all, saved->cores.bits, all->bits) &&
                       sched_setaffinity(0, sizeof *all, all->bits) == 0;
}

void fx_thread_restore(const fx_thread_settings *saved)
{
    if (saved->was_bound)
        sched_setaffinity(0, sizeof saved->cores, saved->cores.bits);
    fx_swap_float_mode(saved->float_mode);
}
