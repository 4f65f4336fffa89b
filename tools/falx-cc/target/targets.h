/* The targets by name, and which code compiles each. */
#ifndef CC_TARGET_TARGETS_H
#define CC_TARGET_TARGETS_H

#include "frontend/frontend.h"
#include "target/cpu/cpu.h"

/* All but the AMD GPUs. It ends in NULL. */
extern const char *const cc_target_names[];
bool cc_is_target(const char *name);

/* Gives an image for each target, and leaves the program as it was. Call it once. */
fx_image *cc_compile_targets(const cc_source *source, const cc_program *program, cc_words targets,
                             cc_cpu_options cpu);

#endif
