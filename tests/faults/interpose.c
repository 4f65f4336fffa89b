/* The linker's --wrap sends calls here; tests/CMakeLists.txt lists the same functions. */
#include "interpose.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>

atomic_long allocation_count, thread_count, live_bytes, peak_bytes;
atomic_long failing_allocation, failing_thread;
atomic_bool all_threads_fail;

#define WRAPPER(result, name, parameters)                                                          \
    result real_##name parameters __asm__("__real_" #name);                                        \
    result wrap_##name parameters __asm__("__wrap_" #name);                                        \
    result wrap_##name parameters

static bool fails(void)
{
    return ++allocation_count == failing_allocation;
}

static void *counted(void *memory)
{
    long live = live_bytes += (long)malloc_usable_size(memory);
    if (live > peak_bytes)
        peak_bytes = live;
    return memory;
}

WRAPPER(void, free, (void *memory))
{
    live_bytes -= (long)malloc_usable_size(memory);
    real_free(memory);
}

WRAPPER(void *, malloc, (size_t size))
{
    return fails() ? NULL : counted(real_malloc(size));
}

WRAPPER(void *, calloc, (size_t count, size_t size))
{
    return fails() ? NULL : counted(real_calloc(count, size));
}

WRAPPER(void *, realloc, (void *memory, size_t size))
{
    if (fails())
        return NULL;
    live_bytes -= (long)malloc_usable_size(memory);
    return counted(real_realloc(memory, size));
}

void *wrap_reallocarray(void *memory, size_t count, size_t size) __asm__("__wrap_reallocarray");
void *wrap_reallocarray(void *memory, size_t count, size_t size)
{
    return wrap_realloc(memory, count * size);
}

WRAPPER(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return fails() ? NULL : counted(real_aligned_alloc(alignment, size));
}

WRAPPER(int, posix_memalign, (void **memory, size_t alignment, size_t size))
{
    int error = fails() ? ENOMEM : real_posix_memalign(memory, alignment, size);
    if (error == 0)
        counted(*memory);
    return error;
}

WRAPPER(char *, strdup, (const char *text))
{
    return fails() ? NULL : counted(real_strdup(text));
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data))
{
    return ++thread_count == failing_thread || all_threads_fail
               ? EAGAIN
               : real_pthread_create(thread, attributes, run, data);
}
