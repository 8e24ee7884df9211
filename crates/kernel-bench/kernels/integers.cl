// Hashing, quantized data and tree walks.

#define QUARTER_ROUND(a, b, c, d) \
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16u), x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12u), \
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8u), x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7u)

static void double_round(uint *x) {
    for (int i = 0; i < 4; i++)
        QUARTER_ROUND(i, 4 + i, 8 + i, 12 + i);
    for (int i = 0; i < 4; i++)
        QUARTER_ROUND(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
}

kernel void chacha(global uint *out, global const uint *state) {
    uint x[16];
    for (int i = 0; i < 16; i++)
        x[i] = state[i];
    x[12] = get_global_id(0);
    for (int i = 0; i < 10; i++)
        double_round(x);
    for (int i = 0; i < 16; i++)
        out[get_global_id(0) * 16 + i] = x[i] + state[i];
}

kernel void fnv(global ulong *hashes, global const uchar *text, uint length) {
    global const uchar *next = text + get_global_id(0) * length;
    ulong hash = 0xcbf29ce484222325;
    for (uint i = 0; i < length; i++)
        hash = (hash ^ *next++) * 0x100000001b3;
    hashes[get_global_id(0)] = hash;
}

typedef struct {
    ushort scale;
    uchar nibbles[16];
} Block;

kernel void quantized_gemv(global float *y, global const Block *blocks, global const float *x, int count) {
    global const Block *row = blocks + get_global_id(0) * count;
    float sum = 0;
    for (int b = 0; b < count; b++) {
        float partial = 0;
        for (int i = 0; i < 16; i++) {
            uchar pair = row[b].nibbles[i];
            partial += ((pair & 15) - 8) * x[32 * b + i] + ((pair >> 4) - 8) * x[32 * b + 16 + i];
        }
        sum += partial * row[b].scale;
    }
    y[get_global_id(0)] = sum;
}

// Counts the keys in a range, in a search tree whose node `i` has the children 2i + 1 and 2i + 2.
kernel void tree_walk(global uint *counts, global const uint *keys, uint size, global const uint *lows, uint width) {
    uint stack[32], depth = 0, low = lows[get_global_id(0)] % size, high = low + width, count = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        uint node = stack[--depth];
        if (node >= size)
            continue;
        uint key = keys[node];
        count += low <= key && key <= high;
        if (low < key)
            stack[depth++] = 2 * node + 1;
        if (key < high)
            stack[depth++] = 2 * node + 2;
    }
    counts[get_global_id(0)] = count;
}
