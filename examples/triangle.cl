// A vertex and a fragment shader in C.
//
//     tephrite run examples/triangle.cl angle=0.3 --save pixel=triangle.png

#include <tephrite.h>

VERTEX_SHADER void corner(BUILT_IN_INPUT(VERTEX_INDEX) const int *index, float angle,
                          BUILT_IN_OUTPUT(POSITION) float4 *position, OUTPUT(0) float3 *colour)
{
    float turn = angle + *index * 2 * M_PI_F / 3;
    *position = (float4)(0.9f * sin(turn), -0.9f * cos(turn), 0, 1);
    *colour = (float3)(*index == 0, *index == 1, *index == 2);
}

FRAGMENT_SHADER void shade(INPUT(0) const float3 *colour, OUTPUT(0) float4 *pixel)
{
    *pixel = (float4)(sqrt(*colour), 1);
}
