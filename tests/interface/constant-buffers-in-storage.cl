// A constant pointer is a storage buffer by option.
// flags: --constant-arguments storage
// lacks: ArgumentUniform
// run: out=zeros:5 weights=0.5,1.5,2.5,3.5,4.5 bytes=10..15
// expect: out=14.5,14.5,14.5,14.5,14.5

kernel void combine(global float *out, constant float *weights, constant uchar *bytes)
{
    size_t i = get_global_id(0);
    out[i] = weights[i] + bytes[4 - i];
}
