/* What the benchmarks share. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <falx/falx.h>

_Noreturn void die(const char *what, long code);
void check(falx_status status);
double sort_for_median(double *values, size_t count);

#endif
