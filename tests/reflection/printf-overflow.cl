// What does not fit in the buffer is lost, and printf says so. The next launch starts with an empty buffer.
// flags: --printf-buffer-size 24
// run: --global 1 results=zeros:3
// prints: 0
// prints: 1
// expect: results=0,0,-1
// run: --global 1 results=zeros:3
// prints: 0
// prints: 1

kernel void count(global int *results)
{
    for (int i = 0; i < 3; i++)
        results[i] = printf("%d\n", i);
}
