// Without variable pointers, SPIR-V has no type for it. Objects link such functions.
// flags: --library --export-all
// error: `first` cannot be linked as SPIR-V

int first(int *cells);

int of_zeros(void) { return first((int[100]){0}); }
