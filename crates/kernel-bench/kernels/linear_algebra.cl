// Dense and sparse linear algebra.

kernel void axpy(global float4 *y, global const float4 *x, float a) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

#define TILE 16

kernel void gemm(global float *c, global const float *a, global const float *b, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void gemv(global float *y, global const float *matrix, global const float *x, int columns) {
    global const float *row = matrix + get_global_id(0) * columns;
    float sum = 0;
    for (int i = 0; i < columns / 4; i++)
        sum += dot(vload4(i, row), vload4(i, x));
    y[get_global_id(0)] = sum;
}

kernel void spmv(global float *y, global const int *starts, global const int *columns, global const float *values,
                 global const float *x) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

kernel void transpose(global float *out, global const float *in, int n) {
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * TILE + y) * n + get_group_id(1) * TILE + x] = tile[x][y];
}
