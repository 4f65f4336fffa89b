/* Little code, and a parameter of each kind that the readers tell apart. */
typedef struct {
    char tag;
    float3 corners[2];
} shape;

typedef struct __attribute__((packed)) {
    char tag;
    int count;
} tight;

kernel void values(global float *out, short a, double b, float3 c, shape d, tight e)
{
    *out = a + b + c.x + d.tag + e.count;
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void pointers(constant half *in,
                                                                    local float4 *shared)
{
}
