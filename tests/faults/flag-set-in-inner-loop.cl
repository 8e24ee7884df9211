// A flag that an inner loop sets as it breaks decides what the outer loop does.
// run: --global 2 distinct=zeros:2 words=4,4,7,4,9,7, 1,2,3,4,5,1 length=6
// expect: distinct=3,5

kernel void count_distinct(global int *distinct, global const int *words, int length)
{
    global const int *row = words + get_global_id(0) * length;
    int count = 0;
    for (int i = 0; i < length; i++) {
        bool seen = false;
        for (int earlier = 0; earlier < i; earlier++) {
            if (row[earlier] == row[i]) {
                seen = true;
                break;
            }
        }
        if (seen)
            continue;
        count++;
    }
    distinct[get_global_id(0)] = count;
}
