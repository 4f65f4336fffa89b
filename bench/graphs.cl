/* The kernels of the part `graphs`. */
kernel void nothing(void) {}

kernel void bump(global float *x)
{
    x[get_global_id(0)] += 1;
}
