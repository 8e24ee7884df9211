// Each mistake gives one error, and what follows it is still checked.
void statements(global int *p, int x) {
    p[0] = 1 // error: expected `;`
    p[1] = (x + ; // error: expected an expression
    if (x { p[2] = 1; } else { p[3] = 2; } // error: expected `)`
    for (int i = 0; i < ; i++) { p[i] = 0; } // error: expected an expression
    int list[] = { 1, , 2 }; // error: expected an expression
    p[4] = x @ 1; // error: expected `;`
    do { x--; } until (x); // error: expected `while`
    p[5] = 09 + 1.0q + ''; // error: invalid digit // error: invalid suffix // error: is empty
    if (x) int y; // error: cannot be the body
    else_is_fine: ;
    p[6] = float; // error: expected an expression
    flaot4 v = 0; // error: unknown type `flaot4`
    p[7] = v.x + missing + missing; // error: undeclared identifier `missing`
    p[8] = nothing(x); // error: unknown function `nothing`
    __asm__("nop"); // error: inline assembly
}
struct Members {
    int a // error: expected `;`
    int b : 3; // error: no bit-fields
    int c;
};
} // error: expected a declaration
untyped(int x) { return x; } // error: expected a type
void misspelt(flaot); // error: unknown type `flaot`
int old_style(a, b) int a, c; { return a; } // error: `b` needs a type // error: no such parameter
enum Narrow : char { HIGH = 128 }; // error: cannot hold the value 128
int *p __attribute__((cleanup(after))); // error: `cleanup` is not supported // error: must be `constant`
void after(struct Members m) { m.a = m.c = m.d; } // error: no member `d`
void open(void) { // error: expected `}`, found the end of the file
