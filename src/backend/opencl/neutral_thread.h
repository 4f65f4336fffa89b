/* Threads that a driver starts inherit their starter's floating-point mode and affinity, and on a
 * CPU they run the kernels. So a driver is loaded and opened with the defaults. */
#ifndef FX_NEUTRAL_THREAD_H
#define FX_NEUTRAL_THREAD_H

#include "base/system/cores.h"
#include "base/threads/float_mode.h"

typedef struct fx_thread_settings {
    fx_float_mode float_mode;
    bool was_bound;
    fx_core_set cores;
} fx_thread_settings;

void fx_thread_make_neutral(fx_thread_settings *saved);
void fx_thread_restore(const fx_thread_settings *saved);

#endif
