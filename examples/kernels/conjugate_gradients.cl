/* Conjugate gradients for Poisson's equation on a square with a rim of zeros. A dot product is left
 * as one sum for each group, which its readers add up. NVRTC also compiles this, for the solver on
 * the driver. SIDE and GROUP are those of ../conjugate_gradients/problem.h. */
#define SIDE 64
#define GROUP 256
#define PITCH (SIDE + 2)
#define CELL ((get_global_id(0) / SIDE + 1) * PITCH + get_global_id(0) % SIDE + 1)

#define STORE_SUM(sums, value)                                                                     \
    local float shared[GROUP];                                                                     \
    shared[get_local_id(0)] = (value);                                                             \
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (get_local_id(0) < reach)                                                               \
            shared[get_local_id(0)] += shared[get_local_id(0) + reach];                            \
    }                                                                                              \
    if (get_local_id(0) == 0)                                                                      \
        (sums)[get_group_id(0)] = shared[0];

#define DIVIDE_SUMS(quotient, above, below)                                                        \
    float numerator = 0, denominator = 0;                                                          \
    for (int i = 0; i < SIDE * SIDE / GROUP; i++) {                                                \
        numerator += (above)[i];                                                                   \
        denominator += (below)[i];                                                                 \
    }                                                                                              \
    float quotient = numerator / denominator;

kernel void begin(global float *p, global const float *r, global float *rr)
{
    int at = CELL;
    p[at] = r[at];
    STORE_SUM(rr, r[at] * r[at])
}

kernel void apply(global float *q, global const float *p, global float *pq)
{
    int at = CELL;
    q[at] = 4 * p[at] - p[at - 1] - p[at + 1] - p[at - PITCH] - p[at + PITCH];
    STORE_SUM(pq, p[at] * q[at])
}

kernel void advance(global float *x, global float *r, global const float *p, global const float *q,
                    global const float *pq, global const float *rr, global float *new_rr)
{
    int at = CELL;
    DIVIDE_SUMS(alpha, rr, pq)
    x[at] += alpha * p[at];
    r[at] -= alpha * q[at];
    STORE_SUM(new_rr, r[at] * r[at])
}

kernel void turn(global float *p, global const float *r, global const float *rr,
                 global const float *new_rr)
{
    int at = CELL;
    DIVIDE_SUMS(beta, new_rr, rr)
    p[at] = r[at] + beta * p[at];
}
