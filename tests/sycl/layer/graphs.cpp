#define graph_device lambda_device
#include "../graphs.hpp"
