static void fill(global int *from, int count, int value)
{
    while (count--)
        *from++ = value;
}

kernel void rows(global int *cells, int width)
{
    fill(cells + get_global_id(0) * width, width, 7);
}
