/* Kernels outside the set, which falx is slow at on some device. cuda_names.cuh applies here too. */

kernel void global_histogram(global int *bins, global const float *x, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&bins[(int)(x[i] * 256.0f)], 1);
}

kernel void interleaved_reduce(global float *sums, global const float *x, int n)
{
    local float partial[256];
    int own = get_local_id(0), i = get_global_id(0), size = get_local_size(0);
    partial[own] = i < n ? x[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < size; step *= 2) {
        if (own % (2 * step) == 0)
            partial[own] += partial[own + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}

/* 64 calls and nothing else. slow_cases.py has the same arguments. */
#define CALLS(type, name, call)                                                                    \
    kernel void name(global type *sums, global const type *first, int n)                           \
    {                                                                                              \
        int i = get_global_id(0);                                                                  \
        if (i >= n)                                                                                \
            return;                                                                                \
        type x = first[i], y = x + 1, sum = 0;                                                     \
        for (int k = 0; k < 64; k++, x += (type)0.00390625f)                                       \
            sum += call;                                                                           \
        sums[i] = sum;                                                                             \
    }
#define BOTH(name, call) CALLS(float, name##_float, call) CALLS(double, name##_double, call)

BOTH(cbrt, cbrt(x))
BOTH(asin, asin(x))
BOTH(tan, tan(x))
BOTH(log1p, log1p(x))
BOTH(tanh, tanh(x))
BOTH(cosh, cosh(x))
BOTH(sinh, sinh(x))
BOTH(fmod, fmod(64 * y, x))
BOTH(pow, pow(x, y))
