#include "common.h"

#include <stdio.h>
#include <stdlib.h>

void die(const char *what, long code)
{
    fprintf(stderr, "%s (%ld)\n", what, code);
    exit(1);
}

void check(falx_status status)
{
    if (status != FALX_OK)
        die(falx_last_error(), status);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double sort_for_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}
