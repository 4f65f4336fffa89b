/* Part of the list in sycl.hpp. */
#pragma once

#include "kernel/numbers/aliases.hpp"
#include "kernel/numbers/device_copyable.hpp"
#include "kernel/numbers/span.hpp"

#include "kernel/builtins/common.hpp"
#include "kernel/builtins/geometric.hpp"
#include "kernel/builtins/integer.hpp"
#include "kernel/builtins/maths.hpp"
#include "kernel/builtins/native.hpp"
#include "kernel/builtins/relational.hpp"
#include "kernel/builtins/two_results.hpp"
