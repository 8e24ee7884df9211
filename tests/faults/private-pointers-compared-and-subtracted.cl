// A binary search whose bounds are pointers into a private array.
// run: out=zeros:4 keys=-1,9,10,50
// expect: out=0,3,4,7

kernel void lower_bound(global int *out, global const int *keys)
{
    int squares[7];
    for (int k = 0; k < 7; k++)
        squares[k] = k * k;
    const int *first = squares, *last = &squares[7];
    while (first < last) {
        const int *middle = first + (last - first) / 2;
        if (*middle < keys[get_global_id(0)])
            first = middle + 1;
        else
            last = middle;
    }
    out[get_global_id(0)] = first - squares;
}
