// Pointers that are null for some work-items only.
// run: out=zeros:4 bias=100,200,300,400
// expect: out=3,-1, 204,-1, 4,1, 404,2

int divide(int value, global const int *bias, int *remainder)
{
    if (remainder != 0)
        *remainder = value % 3;
    return value / 3 + (bias ? *bias : 0);
}

kernel void optional(global int2 *out, global const int *bias)
{
    int i = get_global_id(0), remainder = -1;
    int quotient = divide(11 + i, i % 2 ? &bias[i] : 0, i >= 2 ? &remainder : 0);
    out[i] = (int2)(quotient, remainder);
}
