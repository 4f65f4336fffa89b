kernel void formats(global int *status)
{
    int i = (int)get_global_id(0);
    *status = printf("%d %5u|%-4x|%#o %c %s 100%%\n", i - 7, 7u, 255, 8, 'z', "größe");
    printf("%ld %lu %hhd %hu\n", LONG_MIN, ULONG_MAX, 200, 70000);
    printf("%.2f %e %g %.10f\n", 1.5f + i, 1e10f, 0.25, M_PI);
    printf("%v4hld %.1v3hlf %#v2hhx %v2lf %v2hd\n", (int4)(1, -2, 3, i), (float3)(1, 2, 3),
           (uchar2)(250, 1), (double2)(0.5, -1), (short2)(-1, 1));
    printf("no arguments\n");
}

static void say(int item, int step)
{
    printf("%d.%d\n", step, item);
}

kernel void every_item(void)
{
    for (int step = 0; step < 2; step++) {
        say((int)get_global_id(0), step);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
