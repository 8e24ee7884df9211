#define A(text) __attribute__((annotate(text)))
// The text is an argument, so each message points at its line.
kernel void misspelt(A("aclspv_sett(1)") global int *p) {} // error: unknown annotation `aclspv_sett`
kernel void prefix(A("alcspv_set(1)") global int *p) {} // error: unknown annotation
kernel void foreign(A("other_tool(1)") global int *p) {}
kernel void expression(A("aclspv_set(1 + 1)") global int *p) {} // error: expected `aclspv_set(set)`
kernel void missing(A("aclspv_set") global int *p) {} // error: expected `aclspv_set(set)`
kernel void marked(A("aclspv_set(&1)") global int *p) {} // error: cannot be a specialization constant
kernel void twice(A("aclspv_set(1)") A("aclspv_set(2)") global int *p) {} // error: contradicts
kernel void joined(A(" aclspv_" "set ( 1 ) ") global int *p) {}
kernel void class(A("aclspv_storage_class(5)") int *p) {} // error: storage class 5 // error: no address space
A("aclspv_execmodel(9)") void model(void) {} // error: no execution model 9
A("aclspv_execmodel(0)") int result(void) { return 0; } // error: returns `void`
A("aclspv_set(1)") kernel void misplaced(void) {} // error: only on a parameter
A("aclspv_wrkgroup_size(1,1,1)") void helper(void) {} // error: only on an entry point
struct A("aclspv_layout(1)") Padded { float values[2]; };
kernel void layouts(A("aclspv_layout(0)") global struct Padded *p) {} // error: another layout

void variables(int n) {
    A("aclspv_specid(1)") int computed = n; // error: must be a constant
    A("aclspv_specid(2)") float2 vector = 0; // error: is a scalar
    A("aclspv_specid(3)") int fixed = 1;
    fixed = 2; // error: it is `const`
    A("aclspv_btcast") long wider = 1.0f; // error: one size
    A("aclspv_bratio(1, 2)") typedef int hint; // error: only in the body
}
