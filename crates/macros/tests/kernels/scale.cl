#include "lanes.h"

kernel void scale(global lanes *values, float by, uint count)
{
    if (get_global_id(0) < count) values[get_global_id(0)] *= by;
}
