#define graph_device the_device
#include "../graphs.hpp"
