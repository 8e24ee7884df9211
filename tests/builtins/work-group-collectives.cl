// Collectives agree with a loop over the group, for groups that fill part of a row, several rows, and a whole tile.
// flags: -cl-std=CL2.0
// run: --global 10 --local 5 wrong=zeros:1 done=zeros:1
// expect: wrong=0 done=10
// run: --global 14,5,3 --local 7,5,3 wrong=zeros:1 done=zeros:1
// expect: wrong=0 done=210
// run: --global 256 --local 256 wrong=zeros:1 done=zeros:1
// expect: wrong=0 done=256

#include "support/collectives.h"
