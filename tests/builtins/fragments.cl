// Derivatives, sampling and discarding in a fragment shader, whose input runs from 0 to 1 across the picture.
// run: --size 4x2 image=2x1:r:0,1 sampler=normalized,linear
// expect: pixel=0.25,0.5,0.25,0, 0.25,0.5,0.25,0.25, 0.25,0.5,0.25,0.75, 0,0,0,0,
//   0.25,0.5,0.25,0, 0.25,0.5,0.25,0.25, 0.25,0.5,0.25,0.75, 0,0,0,0 within 0.01

#include <tephrite.h>

FRAGMENT_SHADER void shade(INPUT(0) const float2 *at, image2d_t image, sampler_t sampler, OUTPUT(0) float4 *pixel)
{
    *pixel = (float4)(dfdx(*at).x, dfdy_fine(at->y), fwidth_coarse(at->x), sample_imagef(image, sampler, *at).x);
    if (at->x > 0.75f) discard();
}
