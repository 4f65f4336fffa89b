/* The kernels of `falx bench` and `falx check`. */

kernel void nothing(void)
{
}

/* Steps each value through a random number generator, which takes time in proportion to `rounds`. */
kernel void stir(global uint *values, uint rounds)
{
    uint value = values[get_global_id(0)];
    for (uint round = 0; round < rounds; round++)
        value = (value ^ value >> 15) * 1664525u + 1013904223u;
    values[get_global_id(0)] = value;
}
