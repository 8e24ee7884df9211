// Where a copy could not be seen there is none: no call, and one variable for the array that is indexed at run time.
// run: --global 1 n=2 r=zeros:2
// expect: r=14,3
// lacks: OpFunctionCall
// lacks: OpLoad %_arr
// lacks: OpCopyMemory
#version 450

layout(push_constant) uniform Push { int n; };
layout(binding = 0) buffer Results { int r[]; };

void fill(out int all[100]) { for (int i = 0; i < 100; ++i) all[i] = i; }
void scale(inout int all[100], int at) { all[at] *= 7; }
int pick(int all[100], int at) { return all[at]; }

void main() {
    int table[100];
    fill(table);
    scale(table, n);
    r[0] = pick(table, n);
    r[1] = pick(table, n + 1);
}
