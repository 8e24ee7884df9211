// clvk steps through a vector by the size that the format names, so narrow lanes are packed.
// has: %uint_4 %uint_8 %uint_16
// run: --global 1 n=250
// prints: fa,fb 250.0,2.0,3.0,4.0 1,1,1,1,1,1,1,250

kernel void narrow(int n)
{
    printf("%v2hhx %.1v4hf %v8hd\n", (uchar2)((uchar)n, 251), (half4)((half)n, 2, 3, 4), (short8)((short4)1, 1, 1, 1, (short)n));
}
