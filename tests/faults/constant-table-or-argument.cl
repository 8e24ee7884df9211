// One pointer is either a table of the program or a constant argument.
// run: out=zeros:3 custom=7,8,9 which=0,1,0
// expect: out=23,89,57

constant int primes[] = {2, 3, 5, 7};

kernel void pairs(global int *out, constant int *custom, global const int *which)
{
    int i = get_global_id(0);
    constant int *digits = which[i] ? custom : primes;
    out[i] = 10 * digits[i] + digits[i + 1];
}
