#include "squares.hpp"

int square(int x)
{
    return x * x;
}
