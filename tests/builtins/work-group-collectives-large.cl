// A group of more than one tile.
// only: lavapipe
// flags: -cl-std=CL2.0
// run: --global 30,20 --local 30,20 wrong=zeros:1 done=zeros:1
// expect: wrong=0 done=600

#include "support/collectives.h"
