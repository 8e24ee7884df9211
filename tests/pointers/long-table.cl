// A constant composite holds at most 65,532 members, so this table has rows. Drivers take minutes over it, so it is not run.
// has: OpConstant %uint 4096

constant uint table[70000] = {[1] = 3, [69999] = 9};

kernel void look_up(global uint *out)
{
    out[0] = table[1 + (out[0] & 1)];
    out[1] = table[69999 - (out[1] & 1)];
}
