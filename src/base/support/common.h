/* Small helpers that every layer uses. Internal names start with fx_. */
#ifndef FX_COMMON_H
#define FX_COMMON_H

#include <falx/falx.h>

#include <assert.h>

#define FX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FX_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
/* On the path of a launch. The linker keeps these together, each in one piece, as a driver's launch
 * leaves the caches cold. */
#define FX_HOT __attribute__((hot, flatten))
#define FX_CONTAINER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* Returns from the calling function unless the expression is FALX_OK. */
#define FX_TRY(expression)                                                                         \
    do {                                                                                           \
        falx_status tried_ = (expression);                                                         \
        if (tried_ != FALX_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

static inline size_t fx_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t fx_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t fx_divide_up(size_t value, size_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline bool fx_is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static inline size_t fx_align_up(size_t value, size_t alignment)
{
    assert(fx_is_power_of_two(alignment));
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline const char *fx_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
