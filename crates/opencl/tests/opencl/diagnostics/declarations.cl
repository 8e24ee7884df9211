int program_scope; // error: must be `constant`
constant int no_value; // error: needs an initializer
constant int twice = 1;
constant int twice = 2; // error: already defined
extern constant float twice; // error: declared before with the type
int f(int);
constant int computed = f(1); // error: not a constant
float f(int); // error: declared before as `int f(int)`
int g(void) { return 0; }
int g(void) { return 1; } // error: already defined
static int g(void); // error: without `static`
typedef int T;
typedef int T;
typedef float T; // error: already declared
int T(void); // error: already declared
void variadic(int, ...); // error: variable number of arguments
int printf(constant char *, ...);
void prints(void) { printf("%d", 1); }
void (*function_pointer)(void); // error: no pointers to functions
void by_value(global int x); // error: cannot be `global`
void two_voids(void, int); // error: cannot have the type `void`
int returns_array(void)[2]; // error: cannot return
struct S { int a; float a; }; // error: already a member
struct S { int b; }; // error: already declared
union S *other; // error: already declared // error: must be `constant`
struct Self { struct Self inner; }; // error: incomplete
struct Open { int tail[]; int after; }; // error: only the last member
struct Opaque { image2d_t image; }; // error: cannot have the type
struct Spaced { global int x; }; // error: address space
enum E { A, A }; // error: already declared
typedef float five __attribute__((ext_vector_type(5))); // error: 2, 3, 4, 8 or 16
typedef int odd __attribute__((aligned(3))); // error: power of two
_Static_assert(sizeof(long) == 4, "long is short"); // error: long is short

void locals(int n, int n) { // error: already declared
    int variable_length[n]; // error: must be a constant
    int negative[-1]; // error: cannot be negative
    int unsized[]; // error: incomplete type
    void nothing; // error: incomplete type
    local int shared; // error: only in a kernel
    global int buffer; // error: must be `private`, `local` or `constant`
    static int kept; // error: must be `constant`
    register int fast; // error: no `register`
    unsigned float mixed; // error: do not name a type
    local global int *both; // error: cannot be both
    generic int *early; // error: needs OpenCL C 2.0
    restrict int plain; // error: needs a pointer
    image2d_t image; // error: only be a parameter
    atomic_int counter; // error: needs OpenCL C 2.0
}
