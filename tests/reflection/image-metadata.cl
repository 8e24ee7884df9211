// The host tells a kernel the format of each image that it asks about.
// has: ImageArgumentInfoChannelOrderPushConstant
// has: ImageArgumentInfoChannelDataTypePushConstant
// run: --global 1 out=zeros:4 first=zeros:1x1:rg:half second=zeros:1x1:bgra:unorm8
// expect: out=1,1,1,1

kernel void formats(global int *out, read_only image2d_t first, read_only image2d_t second)
{
    out[0] = get_image_channel_order(first) == CLK_RG;
    out[1] = get_image_channel_data_type(first) == CLK_HALF_FLOAT;
    out[2] = get_image_channel_order(second) == CLK_BGRA;
    out[3] = get_image_channel_data_type(second) == CLK_UNORM_INT8;
}
