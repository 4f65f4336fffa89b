/* A bundle that loads in few steps. The stand-in driver runs the namesake in kernels.cl. */
kernel void store(global int *out, int value)
{
    out[get_global_id(0)] = value;
}
