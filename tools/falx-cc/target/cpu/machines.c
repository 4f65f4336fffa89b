/* What the passes need to know of each architecture. */
#include "support/memory.h"
#include "target/cpu/kernel.h"

#include "image/cpu_features.h"

#include <string.h>

static const char *feature_list(const char *list, uint64_t features)
{
    for (size_t bit = 0; fx_cpu_feature_name(bit); bit++)
        if (features >> bit & 1)
            list = CC_FORMAT("%s,+%s", list, fx_cpu_feature_name(bit));
    return list;
}

static cpu_target describe_x86(LLVMModuleRef module, uint64_t features, cc_cpu_options options)
{
    const char *triple = "x86_64-unknown-linux-gnu";
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    uint64_t v3 = fx_cpu_features_of_target("x86-64-v3"),
             v4 = fx_cpu_features_of_target("x86-64-v4");
    bool has_avx2 = (features & v3) == v3, has_avx512 = (features & v4) == v4;
    bool is_amd = strncmp(options.tune, "znver", strlen("znver")) == 0;
    /* Without this hint LLVM gives each lane of a masked gather a branch. */
    const char *list =
        CC_FORMAT("%s%s", feature_list("+sse2", features), has_avx2 ? ",+fast-gather" : "");
    return (cpu_target){ir_target(module, triple, "x86-64", list),
                        ir_target(module, triple, "x86-64", "+sse2"),
                        {has_avx512 ? 512
                         : has_avx2 ? 256
                                    : 128,
                         has_avx2, has_avx2, has_avx512 && !is_amd, has_avx512},
                        options,
                        has_avx2};
}

/* NEON has neither masks nor gathers. */
static cpu_target describe_arm(LLVMModuleRef module, uint64_t features, cc_cpu_options options)
{
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMTargetMachineRef machine = ir_target(module, "aarch64-unknown-linux-gnu", "generic",
                                             feature_list("+fp-armv8", features));
    return (cpu_target){machine, machine, {.vector_bits = 128}, options, .fuses = true};
}

cpu_target cpu_describe_target(LLVMModuleRef module, const fx_image *image, cc_cpu_options options)
{
    return (image->kind == FX_IMAGE_AARCH64 ? describe_arm
                                            : describe_x86)(module, image->cpu_features, options);
}
