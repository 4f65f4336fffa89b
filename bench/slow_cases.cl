/* Kernels outside the set, of kinds at which a compiler can be slow. cuda_names.cuh applies here too. */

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

#define AXPY(name)                                                                                 \
    kernel void name(global float *y, global const float *x, float a, int y_step, int x_step, int n) \
    {                                                                                              \
        int i = get_global_id(0);                                                                  \
        if (i < n)                                                                                 \
            y[i * y_step] += a * x[i * x_step];                                                    \
    }
AXPY(strided_axpy)
AXPY(strided_axpy_by_3)

/* Its sums are a private array, in loops whose length is an argument. */
#define LAYER(most)                                                                                \
    kernel void layer_of_##most(global float *y, global const float *x, global const float *w,     \
                                int inputs, int outputs)                                           \
    {                                                                                              \
        int row = get_global_id(0);                                                                \
        float sums[most];                                                                          \
        for (int j = 0; j < outputs; j++)                                                          \
            sums[j] = 0;                                                                           \
        for (int k = 0; k < inputs; k++) {                                                         \
            float value = x[row * inputs + k];                                                     \
            for (int j = 0; j < outputs; j++)                                                      \
                sums[j] += value * w[k * outputs + j];                                             \
        }                                                                                          \
        for (int j = 0; j < outputs; j++)                                                          \
            y[row * outputs + j] = sums[j];                                                        \
    }
LAYER(64)
LAYER(512)

/* Neighbours in dimension 0 lie a row apart. */
kernel void by_columns(global float *a, global const float *x, int n)
{
    int row = get_global_id(0), column = get_global_id(1);
    if (row < n && column < n)
        a[row * n + column] -= x[row] * x[column];
}
