/* One step of the heat equation on the rows first_row, first_row + stride, and so on. Each row has
 * a cold cell at either end. */
kernel void diffuse(global const float *restrict before, global float *restrict after, int first_row,
                    int stride)
{
    int pitch = get_global_size(0) + 2;
    int at = (first_row + stride * (int)get_global_id(1)) * pitch + get_global_id(0) + 1;
    float around = (before[at - 1] + before[at + 1]) + (before[at - pitch] + before[at + pitch]);
    after[at] = fma(0.2f, around, 0.2f * before[at]);
}
