/* Part of the list in sycl.hpp. */
#pragma once

#define SYCL_EXT_ONEAPI_CUDA_TEX_CACHE_READ 1
#define SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES 1
#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1
#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 2
#define SYCL_KHR_WORK_ITEM_QUERIES 1

#include "ext/local_memory.hpp"
#include "ext/printf.hpp"
#include "ext/sub_group_mask.hpp"
#include "ext/tex_cache_read.hpp"
#include "ext/work_item_queries.hpp"
