// The kernel cannot know what the texels of an image are if it only asks for its size.
// run: --global 1 out=zeros:3 words=3x1:r:uint:7,8,9 signs=1x2:r:int:-1,1 written=zeros:4x1:r:uint
// expect: out=3,2,4

kernel void sizes(global uint *out, read_only image2d_t words, read_only image2d_t signs, write_only image2d_t written)
{
    out[0] = get_image_width(words);
    out[1] = get_image_height(signs);
    out[2] = get_image_width(written);
}
