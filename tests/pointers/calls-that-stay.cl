// Functions that are not inlined take and return pointers into every kind of root.
// flags: -cl-std=CL2.0
// has: OpFunctionCall
// run: --global 2 --local 2 out=zeros:12 a=10,20,30,40 b=1,2,3,4
// expect: out=21,1,6,101,8,1,31,3,7,102,8,0

__attribute__((noinline)) int *larger(int *left, int *right) { return *left > *right ? left : right; }
__attribute__((noinline)) int bump(int *cell) { return cell ? ++*cell : -1; }
__attribute__((noinline)) int same(const int *left, const int *right) { return left == right; }

__attribute__((noinline)) void swap(int *left, int *right)
{
    int kept = *left;
    *left = *right;
    *right = kept;
}

kernel void calls(global int *out, global int *a, global int *b)
{
    local int shared[2];
    int i = get_local_id(0), own[3] = {5, 6, 7}, other[3] = {1, 3, 7};
    shared[i] = 100 + i;
    out += 6 * i;
    out[0] = bump(larger(a + 1 + i, b + i));
    swap(other + i, other + 1);
    out[1] = other[1];
    out[2] = bump(larger(own + i, b));
    out[3] = bump(larger(shared + i, own));
    out[4] = bump(i ? other + 2 : own + 2);
    out[5] = same(own + i, own) + bump(0) + 1;
}
