typedef float lanes __attribute__((ext_vector_type(LANES)));
