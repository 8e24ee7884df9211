// Swizzles, lanes chosen at run time and the columns of matrices are outputs, in variables and in buffers.
// run: --global 1 k=1 stored=1,2,3,4 rows=1,2,3,4 r=zeros:12
// expect: stored=4,2,13,1 rows=1,2,4,3 r=3,12,1,4, 1,2,4,3, 1,2,3,14
#version 450

layout(push_constant) uniform Push { int k; };
layout(binding = 0) buffer Stored { vec4 stored; layout(row_major) mat2 rows; };
layout(binding = 1) buffer Results { float r[]; };

void swap(inout vec2 pair) { pair = pair.yx; }
void raise(inout float x) { x += 10; }
void put(int at, vec4 v) { for (int i = 0; i < 4; ++i) r[at + i] = v[i]; }

void main() {
    vec4 v = vec4(1, 2, 3, 4);
    swap(v.zx);
    raise(v[k]);
    put(0, v);

    mat2 m = mat2(1, 2, 3, 4);
    swap(m[k]);
    put(4, vec4(m));

    vec4 w = vec4(1, 2, 3, 4);
    raise(w.xwy[k]);
    put(8, w);

    swap(stored.xw);
    raise(stored.wzy.y);
    swap(rows[k]);
}
