struct S { int a; const int fixed; };
int f(int);
__attribute__((overloadable)) int pick(float);
__attribute__((overloadable)) int pick(long);

void scalars(int i, float x, global int *p, constant int *c, local int *l, struct S s, const int k) {
    int array[2] = {0};
    i = x % 2; // error: `%` cannot be applied to `float` and `int`
    i = ~x; // error: `~` cannot be applied
    i = s + 1; // error: cannot be applied to `struct S`
    i = *i; // error: needs a pointer
    i = i[0]; // error: cannot be indexed
    i = p[x]; // error: must be an integer
    i = s->a; // error: needs a pointer
    i = p.a; // error: has no members
    i = p; // error: needs `int`, and gets `global int *`
    p = 4; // error: needs `global int *`
    p = l; // error: needs `global int *`, and gets `local int *`
    p = (global int *)l; // error: cannot be cast
    i = p - l; // error: cannot be applied
    i = p == l; // error: cannot be applied
    x = (float)p; // error: cannot be cast
    k = 1; // error: cannot assign to `k`
    *c = 1; // error: read-only
    s = s; // error: has a `const` member
    array = array; // error: one element at a time
    i + 1 = 2; // error: this is a value
    (int)i = 2; // error: this is a value
    (i ? i : i)++; // error: this is a value
    p = &1; // error: has no address
    i = f; // error: can only be called
    i = f(1, 2); // error: takes 1 argument, not 2
    i = f(s); // error: argument 1 of `f`
    i = i(1); // error: not a function
    i = pick(1); // error: is ambiguous
    i = pick(s); // error: fits no overload
    i = sizeof(struct Unknown); // error: cannot be applied
    i = i ? s : 1; // error: cannot be applied
    if (s) {} // error: must be a scalar
    struct S t = { .b = 1 }; // error: no member `b`
    int two[2] = { [2] = 1 }; // error: lies outside
    int copy[2] = array; // error: list in braces
}
