#version 450

layout(quads) in;

// The patch is the rectangle between its two vertices.
void main() {
    gl_Position = vec4(mix(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, gl_TessCoord.xy), 0, 1);
}
