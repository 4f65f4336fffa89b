/* A thread's rounding, denormals, exception masks and exception flags. Results must not depend on
 * the thread that computed them, so kernels and host tasks start with the default. */
#ifndef FX_FLOAT_MODE_H
#define FX_FLOAT_MODE_H

#include "base/support/common.h"

#if defined(__x86_64__)
typedef struct fx_float_mode {
    uint32_t sse;
    uint16_t x87;
} fx_float_mode;

#define FX_DEFAULT_FLOAT_MODE ((fx_float_mode){0x1f80, 0x37f})

static inline fx_float_mode fx_get_float_mode(void)
{
    fx_float_mode mode;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(mode.sse), "=m"(mode.x87));
    return mode;
}

/* True if the thread's mode is the default, but for flags that have been raised. */
static inline bool fx_computes_as_by_default(void)
{
    const uint32_t flags = 0x3f;
    fx_float_mode mode = fx_get_float_mode();
    return (mode.sse & ~flags) == FX_DEFAULT_FLOAT_MODE.sse &&
           mode.x87 == FX_DEFAULT_FLOAT_MODE.x87;
}

/* Returns the mode that the thread had. */
static inline fx_float_mode fx_swap_float_mode(fx_float_mode mode)
{
    fx_float_mode before = fx_get_float_mode();
    if (before.sse != mode.sse)
        __asm__ volatile("ldmxcsr %0" : : "m"(mode.sse) : "memory");
    /* A flag that was raised meanwhile would trap as soon as it is unmasked. */
    if (before.x87 != mode.x87)
        __asm__ volatile("fnclex\n\tfldcw %0" : : "m"(mode.x87) : "memory");
    return before;
}
#elif defined(__aarch64__)
typedef struct fx_float_mode {
    uint64_t control, flags;
} fx_float_mode;

#define FX_DEFAULT_FLOAT_MODE ((fx_float_mode){0, 0})

static inline fx_float_mode fx_get_float_mode(void)
{
    fx_float_mode mode;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(mode.control), "=r"(mode.flags));
    return mode;
}

static inline bool fx_computes_as_by_default(void)
{
    return fx_get_float_mode().control == FX_DEFAULT_FLOAT_MODE.control;
}

static inline fx_float_mode fx_swap_float_mode(fx_float_mode mode)
{
    fx_float_mode before = fx_get_float_mode();
    if (before.control != mode.control)
        __asm__ volatile("msr fpcr, %0" : : "r"(mode.control) : "memory");
    if (before.flags != mode.flags)
        __asm__ volatile("msr fpsr, %0" : : "r"(mode.flags) : "memory");
    return before;
}
#else
typedef int fx_float_mode;

#define FX_DEFAULT_FLOAT_MODE 0

static inline bool fx_computes_as_by_default(void)
{
    return true;
}

static inline fx_float_mode fx_swap_float_mode(fx_float_mode mode)
{
    return mode;
}
#endif

#endif
