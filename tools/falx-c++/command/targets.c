#include "command/targets.h"

#include "support/errors.h"
#include "support/memory.h"
#include "system/lists.h"

#include "base/data/buffer.h"
#include "image/cpu_features.h"

static const char *const families[] = {FX_CPU_TARGETS, NULL};

static void add_target(cxx_targets *targets, const char *name)
{
    if (cc_is_listed(name, families) || cxx_equal(name, "cpu"))
        cxx_add_once(&targets->cpus, name);
    else if (cxx_matches(name,
                         CXX_LIST("native_cpu", "spir64_x86_64*", "x86_64*", "aarch64-*linux*")))
        return;
    else if (cxx_matches(name, CXX_LIST("ptx", "nvptx64*", "nvidia_gpu_sm_*", "sm_*")))
        cxx_add_once(&targets->gpus, "ptx");
    else if (cxx_matches(name, CXX_LIST("spirv", "spirv64*", "spir64*", "intel_gpu_*")))
        cxx_add_once(&targets->gpus, "spirv");
    else if (cxx_matches(name, CXX_LIST("gfx*", "amd_gpu_gfx*")))
        cxx_add_once(&targets->gpus, CC_FORMAT("%.*s", (int)strcspn(strstr(name, "gfx"), ":"),
                                               strstr(name, "gfx")));
    else if (cxx_after(name, "amdgcn"))
        targets->wants_amd = true;
    else
        cc_die(CC_EXIT_FAILED,
               "'%s' is not a target for SYCL; use x86-64, x86-64-v2 to -v4, aarch64, cpu, ptx, "
               "spirv, an AMD GPU such as gfx90a, or DPC++'s name for one of them",
               name);
}

void cxx_add_targets(cxx_targets *targets, const char *list)
{
    char *rest = CC_FORMAT("%s", list);
    for (const char *name; (name = strsep(&rest, ","));)
        add_target(targets, name);
    targets->is_chosen = true;
}

void cxx_check_targets(const cxx_targets *targets)
{
    if (targets->wants_amd && !cxx_has(targets->gpus, CXX_LIST("gfx*")))
        cc_die(CC_EXIT_FAILED, "code for AMD needs the GPU's name; give -fsycl-targets=gfx90a, or "
                               "-Xsycl-target-backend --offload-arch=gfx90a");
}

static fx_image_kind kind_of(const char *cpu)
{
    return cxx_equal(cpu, "cpu") ? FX_IMAGE_OF_HOST
                                 : fx_cpu_image_kind(fx_cpu_features_of_target(cpu));
}

/* The highest, short of AVX-512, that this host runs; for another architecture, the lowest. */
static const char *default_cpu(fx_image_kind kind)
{
    const char *best = NULL;
    for (const char *const *cpu = families; *cpu; cpu++) {
        bool runs_here = !(fx_cpu_features_of_target(*cpu) & ~fx_cpu_features_of_host());
        if (kind_of(*cpu) == kind && (!best || (runs_here && !cxx_equal(*cpu, "x86-64-v4"))))
            best = *cpu;
    }
    return best;
}

const char *cxx_target_list(const cxx_targets *targets, const char *host_triple,
                            bool host_code_has_avx512)
{
    fx_image_kind kind = cxx_after(host_triple, "aarch64") ? FX_IMAGE_AARCH64 : FX_IMAGE_X86_64;
    cc_words all = {0};
    bool has_cpu = false;
    cxx_add_all(&all, targets->cpus.words);
    for (size_t i = 0; i < all.count; i++)
        has_cpu |= kind_of(all.words[i]) == kind;
    if (!has_cpu)
        CXX_ADD(&all, default_cpu(kind), host_code_has_avx512 ? "x86-64-v4" : NULL);
    cxx_add_all(&all, targets->is_chosen ? targets->gpus.words : CXX_LIST("ptx"));
    const char *list = all.words[0];
    for (size_t i = 1; i < all.count; i++)
        list = CC_FORMAT("%s,%s", list, all.words[i]);
    return list;
}
