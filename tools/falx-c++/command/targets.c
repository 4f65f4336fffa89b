#include "command/targets.h"

#include "support/errors.h"
#include "support/memory.h"
#include "system/lists.h"

#include "base/data/buffer.h"
#include "image/cpu_features.h"

static const char *const levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "cpu", NULL};

static void add_target(cxx_targets *targets, const char *name)
{
    if (cc_is_listed(name, levels))
        cxx_add_once(&targets->cpus, name);
    else if (cxx_matches(name, CXX_LIST("native_cpu", "spir64_x86_64*", "x86_64*")))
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
               "'%s' is not a target for SYCL; use x86-64, x86-64-v2 to -v4, cpu, ptx, spirv, an "
               "AMD GPU such as gfx90a, or DPC++'s name for one of them",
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

/* The highest up to AVX2 that this host runs. */
static const char *default_level(void)
{
    int level = 3;
    while (level > 1 && (fx_cpu_features_of_level(level) & ~fx_cpu_features_of_host()))
        level--;
    return levels[level - 1];
}

const char *cxx_target_list(const cxx_targets *targets, bool host_code_has_avx512)
{
    cc_words all = {0};
    cxx_add_all(&all, targets->cpus.words);
    if (all.count == 0)
        CXX_ADD(&all, default_level(), host_code_has_avx512 ? "x86-64-v4" : NULL);
    cxx_add_all(&all, targets->is_chosen ? targets->gpus.words : CXX_LIST("ptx"));
    const char *list = all.words[0];
    for (size_t i = 1; i < all.count; i++)
        list = CC_FORMAT("%s,%s", list, all.words[i]);
    return list;
}
