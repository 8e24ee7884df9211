// flags: -cl-std=CL2.0
// run: --global 3 --local 3 out=zeros:3
// expect: out=12,21,42

kernel void spaces(global int *out)
{
    local int shared;
    int own, id = get_global_id(0);
    int *p = id == 0 ? (int *)&out[id] : id == 1 ? (int *)&shared : (int *)&own;
    int spaces = (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);
    out[id] = 10 * spaces + (get_fence(p) == CLK_LOCAL_MEM_FENCE ? 1 : 2);
}
