/* The instruction sets that compiled kernels may use, as bits that bundles store. They tell the
 * architecture too: code for aarch64 has NEON's bit, and code for x86-64 does not. */
#ifndef FX_CPU_FEATURES_H
#define FX_CPU_FEATURES_H

#include "image/image.h"

/* falx-cc's targets for a whole family of processors. In each architecture, a later one needs more.
 */
#define FX_CPU_TARGETS "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "aarch64", "aarch64-v8.1"

/* What this processor and its operating system support. */
uint64_t fx_cpu_features_of_host(void);
/* `target` is one of FX_CPU_TARGETS. */
uint64_t fx_cpu_features_of_target(const char *target);
/* LLVM's name for the feature, or NULL past the last. */
const char *fx_cpu_feature_name(size_t bit);
fx_image_kind fx_cpu_image_kind(uint64_t needed);

#if defined(__x86_64__)
#define FX_IMAGE_OF_HOST FX_IMAGE_X86_64
#elif defined(__aarch64__)
#define FX_IMAGE_OF_HOST FX_IMAGE_AARCH64
#else
#define FX_IMAGE_OF_HOST ((fx_image_kind) - 1)
#endif

#endif
