void vectors(float4 v, int4 n, float2 w, char4 c, int i, double d) {
    v = n; // error: needs `float4`, and gets `int4`
    v = (float4)n; // error: cannot be cast
    v = v + w; // error: cannot be applied
    v = v * d; // error: cannot be applied
    c = c + i; // error: cannot be applied
    n = n * 1.5f; // error: cannot be applied
    i = i << n; // error: cannot be applied
    i += n; // error: cannot be applied
    v = (float4)(w, 1); // error: has 4 components, and this gives 3
    v = (float4)(n.xy, w); // error: cannot be a part
    i = w.z; // error: no component `z`
    v = v.xyzwx; // error: a selection has
    v.xx = w; // error: names a component twice
    i = &v.x != 0; // error: has no address
    v++; // error: `++` cannot be applied
    v = c ? v : v; // error: cannot select
    if (n) {} // error: must be a scalar
}
