/* How these benchmarks time a call. */
#pragma once

#include <algorithm>
#include <chrono>

/* For each call, of batches that end with `wait`. The first also compiles and warms up. */
template <typename Call, typename Wait>
double median_us(int calls, const Call &call, const Wait &wait)
{
    constexpr int batches = 21;
    double times[batches];
    for (double &each : times) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++)
            call();
        wait();
        const std::chrono::duration<double, std::micro> taken =
            std::chrono::steady_clock::now() - start;
        each = taken.count() / calls;
    }
    std::sort(times, times + batches);
    return times[batches / 2];
}
