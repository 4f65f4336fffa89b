/* Stands between a statically linked libfalx and libc's allocator and threads. */
#ifndef TEST_INTERPOSE_H
#define TEST_INTERPOSE_H

#include <stdatomic.h>

extern atomic_long allocation_count, thread_count, live_bytes, peak_bytes;
/* The allocation, or the thread start, with this number fails. They count from 1. */
extern atomic_long failing_allocation, failing_thread;
extern atomic_bool all_threads_fail;

#endif
