/* Part of the list in sycl.hpp. */
#pragma once

#include "kernel/memory/access.hpp"
#include "kernel/memory/memory_model.hpp"
#include "kernel/memory/multi_ptr.hpp"

#include "kernel/groups/group.hpp"
#include "kernel/groups/nd_item.hpp"
#include "kernel/groups/sub_group.hpp"
