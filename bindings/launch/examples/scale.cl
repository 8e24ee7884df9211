__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void scale(global float *values, float by, uint count)
{
    size_t i = get_global_id(0);
    if (i < count)
        values[i] *= by;
}
