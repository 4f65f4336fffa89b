/* Kernels and parameters with the names of built-in functions. */
kernel void mix(global int *dot, int length)
{
    *dot = length + 1;
}

kernel void normalize(global int *dot, int length)
{
    *dot = length + 2;
}

/* This is what PoCL would make of `step`. */
kernel void _cl_step(global int *dot, int length)
{
    *dot = length + 3;
}
