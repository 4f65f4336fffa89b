/* Part of the list in sycl.hpp. */
#pragma once

#include "kernel/memory/access.hpp"
#include "kernel/memory/atomic.hpp"
#include "kernel/memory/atomic_ref.hpp"
#include "kernel/memory/memory_model.hpp"
#include "kernel/memory/multi_ptr.hpp"

#include "kernel/groups/function_objects.hpp"
#include "kernel/groups/group.hpp"
#include "kernel/groups/group_functions.hpp"
#include "kernel/groups/nd_item.hpp"
#include "kernel/groups/reduce.hpp"
#include "kernel/groups/scan.hpp"
#include "kernel/groups/sub_group.hpp"
#include "kernel/groups/votes.hpp"
