/* The x86-64 instruction sets that compiled kernels may use, as bits that bundles store. */
#ifndef FX_CPU_FEATURES_H
#define FX_CPU_FEATURES_H

#include "base/support/common.h"

/* What this processor and its operating system support; 0 on other architectures. */
uint64_t fx_cpu_features_of_host(void);
/* What the psABI's x86-64-v<level> includes, for levels 1 to 4. */
uint64_t fx_cpu_features_of_level(int level);
/* LLVM's name for the feature, or NULL past the last. */
const char *fx_cpu_feature_name(size_t bit);

#endif
