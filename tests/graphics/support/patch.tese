#version 450

layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 0) in vec2 detail[];
layout(location = 0) out float height;

// The height is not linear, so the pixels show where the vertices are.
void main() {
    vec3 at = gl_TessCoord;
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * at;
    height = dot(at * at, vec3(detail[0].y, detail[1].y, detail[2].y));
}
