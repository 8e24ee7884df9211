#version 450

layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;

// Draws each triangle twice, the second time turned about the centre.
void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = vec4(gl_in[i].gl_Position.xy * (1 - 2 * gl_InvocationID), 0, 1);
        EmitVertex();
    }
}
