// clvk refuses `SignedZeroInfNanPreserve`, and without it lavapipe folds `x + 0` and `x * 0`.
// flags: --disable preserve-specials32
// run: --global 1 out=zeros:7 x=0.5,1,-1,nan,0,-0.0,-0x1p-149,-1.5,-0x1.000002p-126
// expect: out=0,0,-0.0,nan,-0.0,-0x1.000002p-126,-inf

kernel void specials(global float *out, global const float *x)
{
    out[0] = cospi(x[0]);
    out[1] = sinpi(x[1]);
    out[2] = sinpi(x[2]);
    out[3] = atan2(x[3], x[4]);
    out[4] = sqrt(x[5]);
    out[5] = fma(x[6], x[7], x[8]);
    out[6] = log10(-x[6]);
}
