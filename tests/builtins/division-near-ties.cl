// Quotients of doubles within 2^-53 ULP of a tie, and constant divisors that the quick way cannot take.
// only: lavapipe
// run: ties --global 4 out=zeros:4 x=3643296911558326,2820653211449273,2803375874563739,7102380754816663
//   y=7226161561168607,5072016059579333,5565716070413373,8757208318859427
// expect: out=0x1.0224138fe688fp-1,0x1.1cbbdacea7a7ap-1,0x1.01e3315ef818ap-1,0x1.9f3fa7a22327bp-1
// run: constants --global 2 out=zeros:2 x=3,-0
// expect: out=inf,0,0x1.8p-999,0x1.8p1001, nan,-0,-0,-0

kernel void ties(global double *out, global const double *x, global const double *y)
{
    out[get_global_id(0)] = x[get_global_id(0)] / y[get_global_id(0)];
}

kernel void constants(global double4 *out, global const double *x)
{
    double a = x[get_global_id(0)];
    out[get_global_id(0)] = (double4)(a / 0.0, a / (double)INFINITY, a / 0x1p1000, a / 0x1p-1000);
}
