// A parameter becomes a constant only if every call, from any function, passes that constant.
// run: --global 1 x=3,0,0,0
// expect: x=3,6,9,16
// lacks: OpFDiv
#version 460
#extension GL_EXT_function_control_attributes : require
layout(binding = 0) buffer Data { float x[]; };

[[noinline]] float scaled(float value, float by, bool divides) {
    by += 1;
    return divides ? value / by : value * by;
}

[[noinline]] float later(float value) { return scaled(value + 1, 3, false); }

void main() {
    x[3] = later(x[0]);
    x[1] = scaled(x[0], 1, false);
    x[2] = scaled(x[0], 1, false) + x[0];
}
