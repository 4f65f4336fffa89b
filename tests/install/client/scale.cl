#include "factor.h"

kernel void scale(global int *out, int value)
{
    *out = FACTOR * value + OFFSET;
}
