/* The source of bundle-*.falx, which are never made again. It uses each part of the calling
 * conventions: values, both kinds of local memory, and a value kept across a barrier. */
typedef struct {
    char tag;
    float scale;
} settings;

kernel void mirror(global const float *in, global float *out, settings given, int2 offsets,
                   local float *tile)
{
    local float first;
    size_t own = get_local_id(0), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float kept = tile[own] = in[at] * given.scale;
    if (own == 0)
        first = kept;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = tile[get_local_size(0) - 1 - own] + kept * offsets.x + offsets.y + first + given.tag +
              fmod(in[at], 7.0f) + get_num_groups(1);
}
