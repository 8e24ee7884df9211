#version 450

layout(vertices = 3) out;
layout(location = 0) in vec2 detail[];
layout(location = 0) out vec2 passed[];

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    passed[gl_InvocationID] = detail[gl_InvocationID];
    barrier();
    if (gl_InvocationID == 0) {
        float level = 1 + detail[0].x;
        for (int edge = 0; edge < 3; edge++)
            gl_TessLevelOuter[edge] = level;
        gl_TessLevelInner[0] = level;
    }
}
