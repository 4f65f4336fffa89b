/* A Gaussian blur. Each work-group loads its tile and the border around it into local memory once. */
#define TILE_WIDTH 32
#define TILE_HEIGHT 8
#ifndef RADIUS
#define RADIUS 3
#endif

__attribute__((reqd_work_group_size(TILE_WIDTH, TILE_HEIGHT, 1)))
kernel void blur(global const float *in, global float *out, float sigma)
{
    local float tile[TILE_HEIGHT + 2 * RADIUS][TILE_WIDTH + 2 * RADIUS];
    local float weights[2 * RADIUS + 1];
    int width = get_global_size(0), height = get_global_size(1);
    int left = get_group_id(0) * TILE_WIDTH - RADIUS, top = get_group_id(1) * TILE_HEIGHT - RADIUS;
    int x = get_local_id(0), y = get_local_id(1);

    for (int row = y; row < TILE_HEIGHT + 2 * RADIUS; row += TILE_HEIGHT)
        for (int column = x; column < TILE_WIDTH + 2 * RADIUS; column += TILE_WIDTH)
            tile[row][column] =
                in[clamp(top + row, 0, height - 1) * width + clamp(left + column, 0, width - 1)];
    if (y == 0 && x <= 2 * RADIUS)
        weights[x] = exp(-(x - RADIUS) * (x - RADIUS) / (2 * sigma * sigma));
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0, total = 0;
#pragma unroll
    for (int dy = 0; dy <= 2 * RADIUS; dy++) {
        total += weights[dy];
#pragma unroll
        for (int dx = 0; dx <= 2 * RADIUS; dx++)
            sum += weights[dy] * weights[dx] * tile[y + dy][x + dx];
    }
    out[get_global_id(1) * width + get_global_id(0)] = sum / (total * total);
}
