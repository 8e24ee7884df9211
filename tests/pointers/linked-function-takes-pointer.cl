// Without variable pointers, SPIR-V has no type for it. Objects link such functions.
// flags: --library --export-all
// error: `first` cannot be linked as SPIR-V

struct Row { int cells[100]; };

int first(struct Row row);

int of_zeros(void) { return first((struct Row){0}); }
