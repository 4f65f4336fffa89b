#include "target/targets.h"

#include "lower/lower.h"
#include "support/aside.h"
#include "support/errors.h"
#include "support/memory.h"
#include "target/gpu/gpu.h"
#include "target/opencl.h"
#include "target/spirv.h"

#include "image/bundle/bundle.h"
#include "image/cpu_features.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

static const char *const cpu_targets[] = {"cpu", FX_CPU_TARGETS, NULL};
const char *const cc_target_names[] = {"cpu", FX_CPU_TARGETS, "ptx", "spirv", "opencl", NULL};

bool cc_is_target(const char *name)
{
    return cc_is_listed(name, cc_target_names) || cc_is_amd_target(name);
}

static void compile_cpu(cc_program *program, cc_cpu_options options, fx_image *image)
{
    bool is_for_caller = strcmp(image->target, "cpu") == 0;
    if (is_for_caller && FX_IMAGE_OF_HOST != fx_cpu_image_kind(fx_cpu_features_of_host()))
        cc_die(CC_EXIT_FAILED, "the target 'cpu' needs an x86-64 or aarch64 host");
    image->cpu_features =
        is_for_caller ? options.features : fx_cpu_features_of_target(image->target);
    image->kind = fx_cpu_image_kind(image->cpu_features);
    options.tune =
        is_for_caller && image->kind == FX_IMAGE_OF_HOST ? LLVMGetHostCPUName() : "generic";
    cc_compile_cpu(program, options, image);
}

static fx_image compile_target(const cc_source *source, const cc_program *flattened,
                               const char *target, cc_cpu_options cpu)
{
    cc_program program = *flattened;
    program.module = LLVMCloneModule(flattened->module);
    program.kernels = CC_NEW(flattened->kernel_count, fx_signature);
    if (strcmp(target, "ptx") != 0 && !cc_is_listed(target, cpu_targets))
        LLVMStripModuleDebugInfo(program.module);
    for (size_t k = 0; k < program.kernel_count; k++) {
        program.kernels[k] = flattened->kernels[k];
        program.kernels[k].symbol = program.kernels[k].name;
    }
    fx_image image = {
        .target = target, .kernels = program.kernels, .kernel_count = program.kernel_count};
    if (program.is_sycl && strcmp(target, "opencl") == 0)
        cc_reject("the target opencl holds OpenCL C, so it cannot take SYCL kernels; an OpenCL "
                  "driver must take spirv to run them");
    if (strcmp(target, "ptx") == 0)
        cc_compile_ptx(&program, &image);
    else if (strcmp(target, "spirv") == 0)
        cc_compile_spirv(&program, &image);
    else if (strcmp(target, "opencl") == 0)
        cc_compile_opencl(source, &image);
    else if (cc_is_listed(target, cpu_targets))
        compile_cpu(&program, cpu, &image);
    else
        cc_compile_amdgpu(&program, &image);
    return image;
}

static cc_maths maths_of(const char *target)
{
    return cc_is_listed(target, cpu_targets) ? CC_MATHS_CPU
           : strcmp(target, "ptx") == 0      ? CC_MATHS_PTX
                                             : CC_MATHS_COMMON;
}

static cc_aside start_ptx(const cc_source *source, const cc_program *program, cc_cpu_options cpu)
{
    cc_aside aside = cc_start_aside();
    if (aside.process != 0)
        return aside;
    cc_program flattened = *program;
    cc_flatten(&flattened, CC_MATHS_PTX);
    fx_image image = compile_target(source, &flattened, "ptx", cpu);
    fx_buffer bytes = {0};
    cc_require(fx_bundle_write(&(fx_bundle){&image, 1}, &bytes), CC_EXIT_FAILED);
    cc_end_aside(aside, &bytes);
}

static fx_image join_ptx(cc_aside aside)
{
    fx_buffer bytes = cc_join_aside(aside);
    fx_bundle bundle;
    cc_require(fx_bundle_read(&cc_arena, bytes.data, bytes.size, &bundle), CC_EXIT_FAILED);
    return bundle.images[0];
}

/* Targets with the same maths share a flattened program. PTX is made beside the others. */
fx_image *cc_compile_targets(const cc_source *source, const cc_program *program, cc_words targets,
                             cc_cpu_options cpu)
{
    fx_image *images = CC_NEW(targets.count, fx_image);
    cc_aside ptx = {.process = -1};
    if (targets.count > 1 && cc_is_listed("ptx", targets.words))
        ptx = start_ptx(source, program, cpu);
    for (cc_maths maths = CC_MATHS_COMMON; maths <= CC_MATHS_PTX; maths++) {
        const cc_program *own =
            maths == CC_MATHS_CPU && program->with_variables ? program->with_variables : program;
        cc_program flattened = *own;
        for (size_t i = 0; i < targets.count; i++) {
            if (maths_of(targets.words[i]) != maths)
                continue;
            if (maths == CC_MATHS_PTX && ptx.process > 0) {
                images[i] = join_ptx(ptx);
                continue;
            }
            /* It leaves the maths to the driver, and so flattens the program itself. */
            if (strcmp(targets.words[i], "spirv") == 0) {
                images[i] = compile_target(source, program, targets.words[i], cpu);
                continue;
            }
            if (flattened.module == own->module) {
                flattened.module = LLVMCloneModule(own->module);
                cc_flatten(&flattened, maths);
            }
            images[i] = compile_target(source, &flattened, targets.words[i], cpu);
        }
    }
    return images;
}
