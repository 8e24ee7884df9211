// A union is copied out of a byte buffer, changed through the member that a tag names, and read as another.
// run: out=zeros:3 stream=uint:0,0,0x3f800000,0, 1,0,0xffffffff,1, 2,0,0x04030201,0x08070605
// expect: out=0xbf800000,0x3f800000, 0,2, 0x04030208,0x01070605

typedef union {
    float real[2];
    ulong count;
    uchar bytes[8];
    uint2 words;
} Payload;

typedef struct {
    int tag;
    Payload payload;
} Packet;

kernel void decode(global uint2 *out, global const char *stream)
{
    Packet packet = *(global const Packet *)(stream + get_global_id(0) * sizeof(Packet));
    Payload changed = packet.payload;
    switch (packet.tag) {
    case 0:
        changed.real[0] = -packet.payload.real[0];
        changed.real[1] = packet.payload.real[0];
        break;
    case 1:
        changed.count++;
        break;
    default:
        changed.bytes[0] = packet.payload.bytes[7];
        changed.bytes[7] = packet.payload.bytes[0];
    }
    out[get_global_id(0)] = changed.words;
}
