// The host knows only the strings of the source.
// error: `%s` needs a string literal

kernel void print(constant char *text) { printf("%s", text); }
