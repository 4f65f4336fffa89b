/* The versions of OpenCL C with their extensions, and which of them a source may be read in. */
#include "frontend/frontend.h"

#include "support/memory.h"

#include <string.h>

// clang-format off
static const char *const always[] = {
    "cl_khr_fp64", "cl_khr_byte_addressable_store", "cl_clang_storage_class_specifiers",
    "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", NULL};

static const char *const extensions[] = {"cl_khr_fp16", "cl_intel_subgroups", NULL};

/* clang knows these only from version 2.0 on, but declares their functions wherever it finds the
 * macros. */
static const char *const later_extensions[] = {
    "cl_khr_subgroups", "cl_khr_subgroup_extended_types", "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative", "cl_khr_subgroup_ballot", "cl_intel_required_subgroup_size",
    "cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed", NULL};

static const char *const features[] = {
    "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_subgroups",
    "__opencl_c_program_scope_global_variables", "__opencl_c_work_group_collective_functions",
    "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices", "cl_ext_float_atomics",
    "__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add", "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add", "__opencl_c_ext_fp64_local_atomic_min_max", NULL};
// clang-format on

/* Extensions take names that sources have used for their own, such as half4, and their macros send
 * a source down other branches. So they are off for one that does not need them. */
const cc_dialect *cc_list_dialects(const cc_words *options)
{
    static const cc_dialect any[] = {{120, false}, {120, true}, {300, true}, {0}};
    static const cc_dialect of_version[][3] = {
        {{120, false}, {120, true}}, {{200, true}}, {{300, true}}};
    static const char option[] = "-cl-std=CL";
    const char *stated = NULL;
    for (size_t i = 0; i < options->count; i++)
        if (strncmp(options->words[i], option, strlen(option)) == 0)
            stated = options->words[i] + strlen(option);
    return stated ? of_version[*stated == '3' ? 2 : *stated == '2'] : any;
}

const char *cc_version_option(cc_dialect dialect)
{
    return CC_FORMAT("-cl-std=CL%u.%u", dialect.version / 100, dialect.version / 10 % 10);
}

static const char *with_all(const char *option, const char *const *names)
{
    for (; *names; names++)
        option = CC_FORMAT("%s,+%s", option, *names);
    return option;
}

void cc_add_dialect(cc_dialect dialect, cc_words *for_clang)
{
    const char *enabled = with_all("-cl-ext=-all", always);
    if (dialect.is_extended) {
        enabled = with_all(with_all(enabled, extensions), later_extensions);
        /* NVIDIA's compiler has the word `asm`. */
        cc_words_add(for_clang, "-fgnu-keywords");
        /* All work-items pass a variable to a broadcast, though often only one has set it. */
        cc_words_add(for_clang, "-Xclang");
        cc_words_add(for_clang, "-no-enable-noundef-analysis");
    }
    if (dialect.version >= 200) {
        enabled = with_all(enabled, features);
        cc_words_add(for_clang, "-cl-uniform-work-group-size");
    }
    for (size_t i = 0; dialect.is_extended && dialect.version < 200 && later_extensions[i]; i++)
        cc_words_add(for_clang, CC_FORMAT("-D%s=1", later_extensions[i]));
    cc_words_add(for_clang, cc_version_option(dialect));
    cc_words_add(for_clang, CC_FORMAT("-D__OPENCL_VERSION__=%u", dialect.version));
    cc_words_add(for_clang, "-Xclang");
    cc_words_add(for_clang, enabled);
}
