kernel void transpose(global float *data)
{
    local float tile[8][8];
    size_t x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = data[8 * y + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[8 * y + x] = tile[x][y];
}
