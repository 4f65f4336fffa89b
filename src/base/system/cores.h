/* The cores that this process may use. */
#ifndef FX_CORES_H
#define FX_CORES_H

#include "base/support/common.h"

#include <sched.h>

/* The most that Linux can be built for. */
#define FX_MAX_CORES 8192

typedef struct fx_core_set {
    cpu_set_t bits[FX_MAX_CORES / CPU_SETSIZE];
} fx_core_set;

/* The main thread's affinity mask, as it was before any OpenMP binding, and its size capped by the
 * cgroup's quota. The first call of either fixes both. */
const fx_core_set *fx_allowed_cores(void);
size_t fx_usable_cores(void);

/* The tightest CPU quota of this process's cgroup (version 1 or 2) and its ancestors, in cores
 * rounded up; SIZE_MAX if there is none. Reads /proc and the cgroup files below `root`. */
size_t fx_cgroup_quota(const char *root);

#endif
