// At -O0 the operands are in memory, and become constants only in the driver's optimizer.
// run: --global 1 whole=0 real=0
// expect: whole=-6
// expect: real=-4

kernel void convert(global int *whole, global float *real)
{
    int integers[1] = {-4};
    float floats[1] = {-6.5f};
    *whole = floats[0];
    *real = integers[0];
}
