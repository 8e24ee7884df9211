// Records of five bytes, so that their words are unaligned and shared with those of other work-items.
// run: --global 3 --local 3 records=uchar:1,255,0,0,0, 2,255,255,255,0, 3,254,255,255,255
// expect: records=254,0,1,0,0, 253,1,0,0,1, 252,1,0,0,0

typedef struct __attribute__((packed)) {
    uchar step;
    uint counter;
} Record;

kernel void advance(global Record *records)
{
    global Record *record = records + get_global_id(0);
    record->counter += record->step;
    record->step = ~record->step;
}
