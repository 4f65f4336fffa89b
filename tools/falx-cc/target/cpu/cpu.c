/* Runs the CPU's passes, in order. */
#include "builtins/requests.h"
#include "check/check.h"
#include "support/memory.h"
#include "target/cpu/kernel.h"

#include <llvm-c/DebugInfo.h>

static void tune_functions(LLVMModuleRef module, const char *tune)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            ir_add_text_attribute(at, "tune-cpu", tune);
}

static void add_entries(LLVMModuleRef module, cpu_kernel *kernels, size_t count,
                        const cpu_target *target, bool has_checks)
{
    fx_buffer entries = {0};
    for (size_t k = 0; k < count; k++) {
        cpu_make_versions(&kernels[k], target);
        cpu_write_entry(&kernels[k], &entries);
        if (kernels[k].original)
            cpu_write_choice(&kernels[k], &entries);
    }
    cpu_write_shared_text(&entries);
    if (has_checks)
        cpu_write_check_calls(&entries);
    ir_link(module, ir_parse_text(&entries));
    for (size_t k = 0; k < count; k++)
        if (kernels[k].stays_together)
            LLVMDeleteFunction(kernels[k].step);
        else
            LLVMSetLinkage(kernels[k].step, LLVMInternalLinkage);
}

void cc_compile_cpu(cc_program *program, cc_cpu_options options, fx_image *image)
{
    LLVMModuleRef module = program->module;
    const cc_debugging debugging = program->debugging;
    if (debugging.checks)
        cc_add_checks(program);
    if (!debugging.keeps_lines)
        LLVMStripModuleDebugInfo(module);
    if (debugging.keeps_variables)
        options.vectorise = CC_VECTORISE_NEVER;
    const cpu_target target = cpu_describe_target(module, image, options);
    LLVMTargetMachineRef machine = target.machine;

    ir_answer_calls(module, CC_FUSES, target.fuses);
    cpu_lower_print(module);
    size_t count = program->kernel_count;
    cpu_kernel *kernels = CC_NEW(2 * count, cpu_kernel);
    for (size_t k = 0; k < count; k++) {
        /* No library function has such a name. */
        program->kernels[k].symbol = CC_FORMAT("falx.kernel.%s", program->kernels[k].name);
        kernels[k] = (cpu_kernel){&program->kernels[k], k, program->is_sycl, debugging,
                                  program->kernels[k].symbol};
        cpu_create_step(&kernels[k], cc_kernel_body(module, k));
    }
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < count; k++)
        cpu_bind_step(&kernels[k], &target);
    tune_functions(module, options.tune);
    cpu_simplify_steps(kernels, count, &target, module);
    bool wants_twins = options.vectorise != CC_VECTORISE_NEVER && !debugging.checks;
    for (size_t k = 0; wants_twins && k < program->kernel_count; k++)
        count += cpu_make_twin(&kernels[k], &target, count, &kernels[count]);

    for (size_t k = 0; k < count; k++) {
        ir_remove_attribute(kernels[k].step, LLVMAttributeFunctionIndex, "optnone");
        cpu_mark_argument_loads(kernels[k].step);
        cpu_split_at_barriers(&kernels[k], &target);
        cpu_clear_step_attributes(&kernels[k]);
        ir_run_function_passes(kernels[k].step, machine, "sroa");
    }

    add_entries(module, kernels, count, &target, debugging.checks);
    ir_run_own_pass(module, cpu_lower_atomics);
    tune_functions(module, options.tune);
    cpu_optimise_entries(kernels, count, &target, module);
    cpu_describe_code(kernels, program);
    ir_run_own_pass(module, cpu_shuffle_masks_as_numbers);
    if (!target.vectors.has_mask_registers)
        ir_run_own_pass(module, cpu_keep_masks_as_words);

    if (!debugging.keeps_variables)
        ir_run_own_pass(module, cpu_divide_long_blocks);
    cpu_name_libm_functions(module);
    fx_buffer library = ir_emit_shared_object(module, machine, cpu_list_libraries(image->kind));
    image->code = library.data;
    image->code_size = library.size;
}
