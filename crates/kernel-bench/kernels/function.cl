// One math function, whose call on `x` and `y` is the macro CALL, so often that neither memory nor the loop counts.

#define STEP sum += CALL, x += 0x1p-12f, y += 0x1p-13f

kernel void function(global float *out, global const float *xs, global const float *ys, int count) {
    float x = xs[get_global_id(0)], y = ys[get_global_id(0)], sum = 0;
    for (int i = 0; i < count; i++)
        STEP, STEP, STEP, STEP;
    out[get_global_id(0)] = sum;
}
