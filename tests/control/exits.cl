// Exits that SPIR-V cannot take in one branch: out of nested loops and switches, and out of inlined functions.
// run: --global 6 out=zeros:18 keys=0,1,5,7,26,99
// expect: out=0,100,0, 1,211,1, 12,322,5, -7,433,7, 222,544,26, -1,655,-1

static int find(int key)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            switch (key) {
            case 7:
                return -7;
            case 99:
                continue;
            }
            for (int k = 0; k < 3; k++)
                if (9 * i + 3 * j + k == key)
                    return 100 * i + 10 * j + k;
        }
    return -1;
}

#define TRY(n) if (key == n) { *hits += 1; return n; }
#define TRY5(n) TRY(n) TRY(n + 1) TRY(n + 2) TRY(n + 3) TRY(n + 4)

// More returns than are worth nesting.
static int match(int key, global int *hits)
{
    TRY5(0) TRY5(5) TRY5(10) TRY5(15) TRY5(20) TRY5(25)
    *hits += 1;
    return -1;
}

kernel void exits(global int *out, global const int *keys)
{
    int i = get_global_id(0), rounds = 0;
    out[3 * i] = find(keys[i]);
    while (true) {
        for (int j = 0;; j++) {
            if (j == i) {
                if (rounds >= 100 * i)
                    goto done;
                break;
            }
            rounds += 100;
        }
    }
done:
    out[3 * i + 1] = rounds + 11 * i + 99;
    out[3 * i + 2] = match(keys[i], out + 3 * i + 1);
}
