// With the device's instructions on lavapipe, and without them on SwiftShader.
// flags: -cl-std=CL3.0
// run: --global 2 out=zeros:2 a=1,2,3,4,255*4 b=1*4,128*4 sum=5,0x7fffff00
// expect: out=15,15,15,15, 0x8001fd00,0x7fffffff,0x7ffe0100,0x7ffffd00

kernel void dots(global uint4 *out, global const uchar4 *a, global const uchar4 *b, global const int *sum)
{
    int i = get_global_id(0);
    out[i] = (uint4)(dot_acc_sat(a[i], b[i], (uint)sum[i]), dot_acc_sat(as_char4(a[i]), as_char4(b[i]), sum[i]),
                     dot_acc_sat(a[i], as_char4(b[i]), sum[i]), dot_acc_sat(as_char4(a[i]), b[i], sum[i]));
}
