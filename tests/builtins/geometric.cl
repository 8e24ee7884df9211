// Lengths neither overflow nor underflow, and `normalize` has its special values.
// run: measure --global 1 out=zeros:7 p=3,4,0,12
// expect: out=5,13,13,169,3,0.6,0.9230769 within 4 ulp
// run: measure --global 1 out=zeros:7 p=3e30,4e30,0,12e30
// expect: out=5e30,13e30,13e30,inf,3e30,0.6,0.9230769 within 4 ulp
// run: measure --global 1 out=zeros:7 p=-3e-30,4e-30,0,12e-30
// expect: out=5e-30,13e-30,13e-30,0,3e-30,-0.6,0.9230769 within 4 ulp
// run: directions --global 4 p=0,-0,0,0, -inf,5,0,-2, nan,1,2,3, inf,inf,inf,-inf
// expect: p=0,-0,0,0, -1,0,0,-0, nan,nan,nan,nan, 0.5,0.5,0.5,-0.5 within 2 ulp
// run: others --global 1 out=zeros:9 a=1,2,3,9 b=4,5,6,9
// expect: out=-3,6,-3,0,5.196152,0.447214,0,32,300 within 0.001

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void measure(global float *out, float4 p)
{
    out[0] = length(p.xy);
    out[1] = length(p);
    out[2] = distance(2 * p.xyw, p.xyw);
    out[3] = dot(p, p);
    out[4] = length(p.x);
    out[5] = normalize(p.xyz).x;
    out[6] = normalize(p).w;
}

kernel void directions(global float4 *p)
{
    p[get_global_id(0)] = normalize(p[get_global_id(0)]);
}

kernel void others(global float *out, float4 a, float4 b)
{
    vstore4(cross(a, b), 0, out);
    out[4] = fast_distance(a, b);
    out[5] = fast_normalize(a.xy).x;
    out[6] = fast_normalize(a - a).x;
    out[7] = dot(convert_half3(a.xyz), convert_half3(b.xyz));
    out[8] = length(convert_half2((float2)(a.z, b.x) * 60));
}
