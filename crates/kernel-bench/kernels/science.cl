// Kernels whose time goes to arithmetic and math functions.

static float normal_cdf(float x) { return 0.5f * (1 + erf(x * M_SQRT1_2_F)); }

kernel void black_scholes(global float2 *prices, global const float4 *options, float rate) {
    float4 option = options[get_global_id(0)];
    float spot = option.x, strike = option.y, years = option.z, volatility = option.w;
    float spread = volatility * sqrt(years), discounted = strike * exp(-rate * years);
    float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread, d2 = d1 - spread;
    float call = spot * normal_cdf(d1) - discounted * normal_cdf(d2);
    prices[get_global_id(0)] = (float2)(call, call - spot + discounted);
}

kernel void activations(global float4 *out, global const float4 *in) {
    float4 x = in[get_global_id(0)];
    float4 gelu = 0.5f * x * (1 + tanh(0.79788456f * (x + 0.044715f * x * x * x)));
    out[get_global_id(0)] = gelu + x / (1 + exp(-x)) + log1p(exp(x));
}

kernel void srgb(global float4 *out, global const float4 *in, float gamma) {
    float4 value = in[get_global_id(0)];
    float3 linear = pow((value.xyz + 0.055f) / 1.055f, 2.4f);
    out[get_global_id(0)] = (float4)(pow(linear / (1 + linear), gamma), value.w);
}

kernel void fourier(global float2 *out, global const float2 *in, int count) {
    int k = get_global_id(0);
    float2 sum = 0;
    for (int i = 0; i < count; i++) {
        float angle = -2 * M_PI_F * (i * k % count) / count, c = cos(angle), s = sin(angle);
        sum += (float2)(in[i].x * c - in[i].y * s, in[i].x * s + in[i].y * c);
    }
    out[k] = sum;
}

kernel void n_body(global float4 *accelerations, global const float4 *bodies, int count) {
    float3 position = bodies[get_global_id(0)].xyz, sum = 0;
    for (int i = 0; i < count; i++) {
        float3 offset = bodies[i].xyz - position;
        float inverse = rsqrt(dot(offset, offset) + 0.01f);
        sum += bodies[i].w * inverse * inverse * inverse * offset;
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0);
}

kernel void jacobi(global double *out, global const double *in, int n, double diagonal) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / diagonal;
}
