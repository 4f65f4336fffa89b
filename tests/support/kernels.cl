/* The kernels of the C tests. They are compiled ahead of time, so that the tests also run where
 * there is no compiler. */

kernel void store(global int *out, int value)
{
    out[get_global_id(0)] = value;
}

kernel void add(global int *out, int value)
{
    out[get_global_id(0)] += value;
}

kernel void store_through(global const ulong *address, int value)
{
    *(global int *)*address = value;
}

kernel void saxpy(float a, global const float *restrict x, global float *restrict y, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

/* Takes time in proportion to `rounds`, and gives 0 in a way that no compiler foresees. */
static int dawdle(uint rounds)
{
    uint x = 1;
    for (uint i = 0; i < rounds; i++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    return x == 0;
}

kernel void slow_store(global int *out, int value, uint rounds)
{
    *out = value + dawdle(rounds);
}

/* Sets flags[0], and runs until someone sets flags[1]. */
kernel void hold(volatile global int *flags)
{
    flags[0] = 1;
    while (!flags[1])
        mem_fence(CLK_GLOBAL_MEM_FENCE);
}

/* Ends only if `count` work-groups, of this launch or others, run at the same time. */
kernel void meet(volatile global int *arrived, int count)
{
    if (get_local_id(0) == 0) {
        atomic_inc(arrived);
        while (*arrived < count)
            mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

/* Given NULL, loses a GPU. */
kernel void fault(global int *nowhere)
{
    *nowhere = 1;
}

/* Adds 1 to its own cell if the cells in `earlier` hold 1, and 100 otherwise. */
kernel void follow(global int *cells, int own, ulong earlier, uint rounds)
{
    int verdict = 1;
    for (int i = 0; i < 64; i++)
        if ((earlier >> i & 1) && cells[i] != 1)
            verdict = 100;
    cells[own] += verdict + dawdle(rounds);
}

static size_t linear_id(void)
{
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
           get_global_id(0);
}

/* 29 numbers for each work-item; dimension 3 is past the last. */
kernel void describe(global uint *out)
{
    out += 29 * linear_id();
    *out++ = get_work_dim();
    for (uint d = 0; d < 4; d++) {
        *out++ = get_global_id(d);
        *out++ = get_global_size(d);
        *out++ = get_local_id(d);
        *out++ = get_local_size(d);
        *out++ = get_group_id(d);
        *out++ = get_num_groups(d);
        *out++ = get_global_offset(d);
    }
}

/* Cannot tell its work-groups apart, which the CPU target makes use of. */
kernel void count_visits(global int *out)
{
    out[linear_id()] += 1;
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void shaped(global int *out)
{
    out[linear_id()] = get_local_size(0) * 10 + get_local_size(1);
}

kernel void scalars(global double *out, char c, uchar uc, short s, ushort us, int i, uint ui, long l,
                    ulong ul, float f, double d)
{
    double values[] = {c, uc, s, us, i, ui, l, ul, f, d};
    for (int k = 0; k < 10; k++)
        out[k] = values[k];
}

typedef struct {
    char tag;
    double weight;
    int values[5];
} record;

typedef float real;

kernel void aggregates(global real *out, char first, record r, float3 v, uchar2 pair, double16 wide,
                       constant int *index)
{
    /* Each work-item has its own copy of a struct. */
    r.values[*index] += get_global_id(0);
    out[get_global_id(0)] = first + r.tag + r.weight + r.values[*index] + v.z + pair.y + wide.sf;
}

kernel void reduce(global const int *in, global int *sums, local int *partial)
{
    size_t own = get_local_id(0);
    partial[own] = in[get_global_id(0)];
    for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_size)
            partial[own] += partial[own + half_size];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}

static int neighbours_value(local int *restrict shared, int value)
{
    size_t own = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[(own + 1) % get_local_size(0)];
}

/* Barriers in a called function, in a loop and in a branch, with a private array, a vector and a
 * truth value alive across them. */
kernel void rotate_values(global int *data, int steps)
{
    local int shared[64];
    int history[8], value = data[get_global_id(0)];
    int2 pair = (int2)(value, -2 * value);
    bool was_odd = value & 1;
    for (int step = 0; step < steps; step++) {
        history[step] = value;
        if (step % 2 == 0)
            value = neighbours_value(shared, value);
    }
    data[get_global_id(0)] = 1000 * value + history[get_local_id(0) % steps] + pair.x + pair.y + was_odd;
}

kernel void three_locals(global long *out, local char *bytes, local long4 *vectors)
{
    local short own[8];
    size_t i = get_local_id(0), other = 2 - i;
    bytes[i] = 1 + i;
    vectors[i] = 10 * (1 + i) + 1000 * get_group_id(0);
    own[i] = 100 * (1 + i);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bytes[other] + vectors[other].w + own[other];
}

/* The guard before the barrier is undefined in OpenCL, but common, and works on GPUs. */
kernel void reverse_some(global int *data, int n)
{
    local int shared[64];
    int i = get_local_id(0);
    if (i >= n)
        return;
    shared[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = shared[n - 1 - i];
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void histogram(global int *bins, global long *total)
{
    local int own[4];
    if (get_local_id(0) < 4)
        own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[get_global_id(0) % 4]);
    atom_add(total, 1L << 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 4)
        atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
}

kernel void divide(global int *out, global const int *a, global const int *b)
{
    size_t i = get_global_id(0);
    int quotient = a[i] / b[i] + a[i] % b[i];
    out[i] = b[i] == 0 || b[i] == -1 ? 7 : quotient;
    out[get_global_size(0) + i] = quotient;
}

kernel void large_private(global int *out, int stride)
{
    int values[16384];
    for (int i = 0; i < 16384; i++)
        values[i] = i + get_global_id(0);
    out[get_global_id(0)] = values[stride * get_global_id(0)];
}

kernel void maths(global float *out, float x)
{
    float4 vector = native_exp((float4)(0, x, 0, 0));
    float values[] = {sin(x),        exp(x),          pow(x, 2.5f),  sqrt(x),
                      native_sin(x), native_cos(x),   native_log(x), native_log10(x),
                      vector.y,      native_powr(x, 2.5f), (float)log((double)x)};
    for (int i = 0; i < 11; i++)
        out[i] = values[i];
}
