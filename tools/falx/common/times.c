#include "common/times.h"

#include <stdlib.h>
#include <time.h>

double cli_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_time(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

time_summary cli_summarise(uint64_t *times_ns, size_t count)
{
    qsort(times_ns, count, sizeof *times_ns, by_time);
    return (time_summary){times_ns[0], (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2,
                          times_ns[count - 1]};
}

json_t *cli_summary_json(time_summary time)
{
    return json_pack("{sI sI sI}", "min", (json_int_t)time.min, "median", (json_int_t)time.median,
                     "max", (json_int_t)time.max);
}
