/* The targets for x86-64 and aarch64: a shared object. kernel.h says how it is made. */
#ifndef CC_TARGET_CPU_H
#define CC_TARGET_CPU_H

#include "ir/program.h"

typedef enum cc_vectorise {
    CC_VECTORISE_AUTO,
    CC_VECTORISE_ALWAYS,
    CC_VECTORISE_NEVER
} cc_vectorise;

typedef struct cc_cpu_options {
    const char *tune; /* LLVM's name for a processor */
    /* Of the target `cpu`. Under valgrind or qemu the caller's are not falx-cc's. */
    uint64_t features;
    cc_vectorise vectorise;
    bool explains;
} cc_cpu_options;

/* Consumes the flattened program. The image has its kind, target and cpu_features already. */
void cc_compile_cpu(cc_program *program, cc_cpu_options options, fx_image *image);

#endif
