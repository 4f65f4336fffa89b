/* The kernel set. cuda_names.cuh makes the same text CUDA C. */
#ifndef FUNCTION
#define FUNCTION
#endif

kernel void saxpy(global float *y, global const float *x, float a, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

kernel void exp_sqrt(global float *y, global const float *x, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = exp(x[i]) * sqrt(x[i]);
}

kernel void reduce(global float *sums, global const float *x, int n)
{
    local float partial[256];
    int own = get_local_id(0), i = get_global_id(0);
    partial[own] = i < n ? x[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (own < step)
            partial[own] += partial[own + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void gemm(global float *c, global const float *a, global const float *b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (row >= n || column >= n)
        return;
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void all_pairs(global float4 *forces, global const float4 *bodies, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float4 own = bodies[i], force = own;
    force.x = force.y = force.z = force.w = 0.0f;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.w * inverse * inverse * inverse;
        force.x += dx * pull;
        force.y += dy * pull;
        force.z += dz * pull;
    }
    forces[i] = force;
}

kernel void stencil(global float *out, global const float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return;
    int i = y * n + x;
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

#define TILE 16

kernel void tiled_gemm(global float *c, global const float *a, global const float *b, int n)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

/* Of each group's own stretch. */
kernel void scan(global float *out, global const float *in, int n)
{
    local float sums[256];
    int own = get_local_id(0), i = get_global_id(0);
    sums[own] = i < n ? in[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < get_local_size(0); distance *= 2) {
        float before = own >= distance ? sums[own - distance] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[own] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        out[i] = sums[own];
}

kernel void histogram(global int *bins, global const float *x, int n)
{
    local int counts[256];
    int own = get_local_id(0);
    counts[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&counts[(int)(x[i] * 256.0f)], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[own], counts[own]);
}

/* The matrix is in compressed rows. */
kernel void sparse_product(global float *y, global const int *starts, global const int *columns,
                           global const float *values, global const float *x, int n)
{
    int row = get_global_id(0);
    if (row >= n)
        return;
    float sum = 0.0f;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

/* Abramowitz and Stegun, 26.2.17. */
FUNCTION float normal_below(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
    series = k * (0.31938153f + k * (-0.356563782f + k * series));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

kernel void option_price(global float *calls, global const float *prices,
                         global const float *strikes, global const float *terms, float rate,
                         float volatility, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float price = 5.0f + 25.0f * prices[i], strike = 1.0f + 99.0f * strikes[i];
    float years = 0.25f + 10.0f * terms[i], spread = volatility * sqrt(years);
    float d = (log(price / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    calls[i] = price * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
}

kernel void mandelbrot(global int *rounds, int most, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= n || row >= n)
        return;
    float real = -2.0f + 3.0f * column / n, imaginary = -1.5f + 3.0f * row / n, x = 0.0f, y = 0.0f;
    int round = 0;
    for (; round < most && x * x + y * y <= 4.0f; round++) {
        float next = x * x - y * y + real;
        y = 2.0f * x * y + imaginary;
        x = next;
    }
    rounds[row * n + column] = round;
}

kernel void transpose(global float *out, global const float *in, int n)
{
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    if (left + x < n && top + y < n)
        tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + x < n && left + y < n)
        out[(left + y) * n + top + x] = tile[x][y];
}

kernel void box_blur(global float *out, global const float *in, int radius, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n)
        return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
    out[y * n + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}
