#include <tephrite.h>

TESS_CONTROL_SHADER OUTPUT_VERTICES(3) void control(
    BUILT_IN_INPUT(INVOCATION_ID) const int *invocation, BUILT_IN_INPUT(POSITION) const float4 corners[3],
    INPUT(0) const float2 detail[3], BUILT_IN_OUTPUT(POSITION) float4 positions[3], OUTPUT(0) float2 passed[3],
    PATCH BUILT_IN_OUTPUT(TESS_LEVEL_OUTER) float outer[4], PATCH BUILT_IN_OUTPUT(TESS_LEVEL_INNER) float inner[2])
{
    positions[*invocation] = corners[*invocation];
    passed[*invocation] = detail[*invocation];
    patch_barrier();
    if (*invocation == 0)
        outer[0] = outer[1] = outer[2] = inner[0] = 1 + detail[0].x;
}
