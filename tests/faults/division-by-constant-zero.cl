// A divisor that a macro or an inlined call makes zero.
// only: lavapipe
// run: --global 1 x=3,-3,0 out=zeros:6
// expect: out=inf,-inf,nan,-inf,inf,inf

__attribute__((always_inline)) float scaled(float value, float width) { return value / width; }

kernel void divide(global const float *x, global float *out) {
    vstore3(vload3(0, x) / 0.0f, 0, out);
    out[3] = x[0] / -0.0f;
    out[4] = scaled(x[0], 0);
    out[5] = x[0] / 0.0;
}
