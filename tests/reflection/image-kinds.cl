// Each kind of image but the buffer is read, and written into another of its kind.
// has: ArgumentSampledImage
// has: ArgumentStorageImage
// run: line to=zeros:2:r from=r:1,2
// expect: to=2,4
// run: lines to=zeros:2x2:r from=2x2:r:1,2,3,4
// expect: to=2,4,6,8
// run: plane to=zeros:2x1:uchar4 from=2x1:uchar4:1..9
// expect: to=2,4,6,8,10,12,14,16
// run: planes to=zeros:1x2x2:r from=1x2x2:r:1,2,3,4
// expect: to=2,4,6,8
// run: volume to=zeros:2x1x2:r from=2x1x2:r:-1,2,-3,4
// expect: to=-2,4,-6,8

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define X (int)get_global_id(0)
#define XY (int2)(X, get_global_id(1))
#define XYZ (int4)(XY, get_global_id(2), 0)
#define TWICE(name, type, suffix, at)                          \
    kernel void name(write_only type to, read_only type from)  \
    {                                                          \
        write_image##suffix(to, at, 2 * read_image##suffix(from, at)); \
    }

TWICE(line, image1d_t, f, X)
TWICE(lines, image1d_array_t, f, XY)
TWICE(plane, image2d_t, ui, XY)
TWICE(planes, image2d_array_t, f, XYZ)
TWICE(volume, image3d_t, i, XYZ)
