/* How many cores this process may use. */
#ifndef FX_CPU_CORES_H
#define FX_CPU_CORES_H

#include "base/common.h"

/* The main thread's affinity mask, capped by the cgroup's quota. Fixed by the first call. */
size_t fx_cpu_usable_cores(void);
/* Gives the calling thread that mask, in place of the one it inherited from its creator. */
void fx_cpu_use_all_cores(void);

/* The tightest CPU quota of this process's cgroup (version 1 or 2) and its ancestors, in cores
 * rounded up; SIZE_MAX if there is none. Reads /proc and the cgroup files below `root`. */
size_t fx_cgroup_quota(const char *root);

#endif
