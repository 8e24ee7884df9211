// Buffer images. SwiftShader writes them only in a declared format, which OpenCL C does not have.
// only: lavapipe
// has: ArgumentUniformTexelBuffer
// has: ArgumentStorageTexelBuffer
// run: to=zeros:2:r from=r:1,2
// expect: to=2,4

kernel void twice(write_only image1d_buffer_t to, read_only image1d_buffer_t from)
{
    int x = get_global_id(0);
    write_imagef(to, x, 2 * read_imagef(from, x));
}
