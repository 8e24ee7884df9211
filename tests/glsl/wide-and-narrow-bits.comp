// Vulkan counts and finds bits only in 32-bit integers.
// only: lavapipe
// run: --global 1 wide=0x8000000100000000 narrow=-8 r=zeros:12
// expect: r=2,32,63,-1,62,0x80000001,3, 13,3,2,-1,0x1fff
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(binding = 0) buffer Given { uint64_t wide; int16_t narrow; };
layout(binding = 1) buffer Results { int64_t r[]; };

void main() {
    r[0] = bitCount(wide);
    r[1] = findLSB(wide);
    r[2] = findMSB(wide);
    r[3] = findLSB(wide << 40);
    r[4] = findMSB(int64_t(wide));
    r[5] = int64_t(bitfieldReverse(wide));
    r[6] = int64_t(bitfieldExtract(bitfieldInsert(wide, 1ul, 33, 2), 32, 8));
    r[7] = bitCount(narrow);
    r[8] = findLSB(narrow);
    r[9] = findMSB(narrow);
    r[10] = bitfieldExtract(narrow, 3, 2);
    r[11] = bitfieldReverse(narrow);
}
