/* The PTX target. */
#include "target/gpu/gpu.h"

#include "debug/debug.h"
#include "support/memory.h"
#include "target/gpu/kernels.h"
#include "target/gpu/ptx.h"

#include <llvm-c/Support.h>
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"
#define OLDEST_GPU "sm_60"
#define VOLTA "sm_70"

#define WARP 32
#define WIDEST_ACCESS 16 /* bytes */

static LLVMValueRef build_query(LLVMValueRef kernel, enum cc_query_kind kind, unsigned dimension)
{
    static const char *const registers[] = {[CC_LOCAL_ID] = "tid",
                                            [CC_GROUP_ID] = "ctaid",
                                            [CC_LOCAL_SIZE] = "ntid",
                                            [CC_GROUP_COUNT] = "nctaid"};
    LLVMValueRef value = kind == CC_WORK_DIM
                             ? LLVMGetLastParam(kernel)
                             : ir_call_named(CC_FORMAT("llvm.nvvm.read.ptx.sreg.%s.%c",
                                                       registers[kind], "xyz"[dimension]),
                                             ir_i32, NULL, 0);
    return LLVMBuildZExt(ir_builder, value, ir_i64, "");
}

static void bound_group(LLVMValueRef kernel, const fx_signature *signature)
{
    const size_t *required = signature->required_local;
    if (gpu_required_group(signature) != 0)
        ir_add_text_attribute(kernel, "nvvm.reqntid",
                              CC_FORMAT("%zu,%zu,%zu", required[0], required[1], required[2]));
    else if (signature->largest_group != 0 && signature->largest_group <= GPU_LARGEST_GROUP)
        ir_add_text_attribute(kernel, "nvvm.maxntid", CC_FORMAT("%zu", signature->largest_group));
}

static LLVMValueRef build_id_in_warp(void)
{
    return ir_call_named("llvm.nvvm.read.ptx.sreg.laneid", ir_i32, NULL, 0);
}

/* Threads that have ended, or never were, may be in the mask. */
static LLVMValueRef whole_warp(void)
{
    return LLVMConstAllOnes(ir_i32);
}

static LLVMValueRef build_shuffle(const gpu_target *target, LLVMValueRef value,
                                  LLVMValueRef operand, enum cc_shuffle_mode mode)
{
    static const char *const modes[] = {[CC_SHUFFLE_INDEX] = "idx",
                                        [CC_SHUFFLE_DOWN] = "down",
                                        [CC_SHUFFLE_UP] = "up",
                                        [CC_SHUFFLE_XOR] = "bfly"};
    /* The instruction reads five bits of the operand. */
    LLVMValueRef last = ir_int(ir_i32, target->sub_group_width - 1), none = ir_int(ir_i32, 0);
    if (mode == CC_SHUFFLE_DOWN || mode == CC_SHUFFLE_UP)
        operand =
            LLVMBuildSelect(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntUGT, operand, last, ""),
                            none, operand, "");
    LLVMValueRef args[] = {whole_warp(), value, operand, mode == CC_SHUFFLE_UP ? none : last};
    return ir_call_named(CC_FORMAT("llvm.nvvm.shfl.sync.%s.i32", modes[mode]), ir_i32, args,
                         FX_COUNT(args));
}

static LLVMValueRef build_ballot(const gpu_target *target, LLVMValueRef holds)
{
    (void)target;
    return ir_call_named("llvm.nvvm.vote.ballot.sync", ir_i32,
                         (LLVMValueRef[]){whole_warp(), holds}, 2);
}

/* libclc writes the native_ functions as intrinsics that need a maths library. The hardware has
 * approximations, for base 2. */
static const struct {
    const char *intrinsic, *approximation;
    double scale_before, scale_after;
} native_functions[] = {
    {"llvm.exp.", "llvm.nvvm.ex2.approx.f32", 1.4426950408889634, 1},
    {"llvm.exp2.", "llvm.nvvm.ex2.approx.f32", 1, 1},
    {"llvm.exp10.", "llvm.nvvm.ex2.approx.f32", 3.321928094887362, 1},
    {"llvm.log.", "llvm.nvvm.lg2.approx.f", 1, 0.6931471805599453},
    {"llvm.log2.", "llvm.nvvm.lg2.approx.f", 1, 1},
    {"llvm.log10.", "llvm.nvvm.lg2.approx.f", 1, 0.3010299956639812},
    {"llvm.sin.", "llvm.nvvm.sin.approx.f", 1, 1},
    {"llvm.cos.", "llvm.nvvm.cos.approx.f", 1, 1},
};

static LLVMValueRef approximate(size_t which, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    x = LLVMBuildFMul(ir_builder, x, LLVMConstReal(type, native_functions[which].scale_before), "");
    x = ir_call_named(native_functions[which].approximation, type, &x, 1);
    return LLVMBuildFMul(ir_builder, x, LLVMConstReal(type, native_functions[which].scale_after),
                         "");
}

static void lower_native_function(LLVMValueRef call, size_t which)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(x);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    if (LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type) != LLVMFloatTypeKind)
        return;
    LLVMValueRef result = is_vector ? x : approximate(which, x);
    for (unsigned i = 0; is_vector && i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef component = ir_int(ir_i32, i);
        LLVMValueRef value =
            approximate(which, LLVMBuildExtractElement(ir_builder, x, component, ""));
        result = LLVMBuildInsertElement(ir_builder, result, value, component, "");
    }
    ir_replace(call, result);
}

static void lower_call(LLVMValueRef call)
{
    const char *callee = ir_callee_name(call);
    LLVMPositionBuilderBefore(ir_builder, call);
    if (strcmp(callee, CC_BARRIER) == 0) {
        LLVMValueRef first_barrier = ir_int(ir_i32, 0);
        ir_call_named("llvm.nvvm.barrier.cta.sync.aligned.all", ir_void, &first_barrier, 1);
        LLVMInstructionEraseFromParent(call);
        return;
    }
    if (strcmp(callee, CC_SUB_GROUP_BARRIER) == 0) {
        ir_call_named("llvm.nvvm.bar.warp.sync", ir_void, (LLVMValueRef[]){whole_warp()}, 1);
        LLVMInstructionEraseFromParent(call);
        return;
    }
    if (strcmp(callee, CC_PRINT) == 0) {
        ptx_lower_print(call);
        return;
    }
    if (strcmp(callee, CC_FENCE) == 0) {
        ir_call_named("llvm.nvvm.membar.gl", ir_void, NULL, 0);
        LLVMInstructionEraseFromParent(call);
        return;
    }
    for (size_t i = 0; i < FX_COUNT(native_functions); i++) {
        const char *prefix = native_functions[i].intrinsic;
        if (strncmp(callee, prefix, strlen(prefix)) == 0) {
            lower_native_function(call, i);
            return;
        }
    }
}

/* PTX's constant space is a 64 KiB bank that an allocation cannot be put in, so `constant` becomes
 * global memory. LLVM cannot change types in place; this goes through the module's text. */
static LLVMModuleRef move_constant_to_global(LLVMModuleRef module)
{
    static const char constant_space[] = "addrspace(4)";
    char *text = LLVMPrintModuleToString(module);
    bool is_quoted = false, changed = false;
    for (char *at = text; *at; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted && strncmp(at, constant_space, sizeof constant_space - 1) == 0) {
            at[strlen("addrspace(")] = '0' + IR_GLOBAL_SPACE;
            changed = true;
        }
    }
    return changed ? ir_parse_text(&(fx_buffer){.data = text, .size = strlen(text)}) : module;
}

static void tune_llvm(bool is_sycl)
{
    // clang-format off
    /* By four and with the remainder, as NVIDIA's compiler does. Its assembler goes on from there. */
    static const char *const always[] = {
        "falx-cc", "-unroll-max-count=4", "-unroll-remainder", "-unroll-partial-threshold=300",
        /* It also unrolls longer loops of known length whole than LLVM would. */
        "-unroll-threshold-aggressive=600"};
    static const char *const for_sycl[] = {
        "falx-cc",
        /* A private array's elements stay in registers through the long blocks that this makes. */
        "-memdep-block-scan-limit=1000",
        /* Loads that are written together are in flight together. */
        "-disable-machine-sink",
        /* A loop is unrolled even if counting its turns takes a division, as with a grid's stride. */
        "-scev-cheap-expansion-budget=200",
        /* A short branch costs a warp more than computing both sides. */
        "-two-entry-phi-node-folding-threshold=24", "-phi-node-folding-threshold=8",
        "-bonus-inst-threshold=6"};
    // clang-format on
    LLVMParseCommandLineOptions(FX_COUNT(always), always, "");
    if (is_sycl)
        LLVMParseCommandLineOptions(FX_COUNT(for_sycl), for_sycl, "");
}

/* So that neighbouring elements move in one access. */
static void align_private_arrays(LLVMValueRef function)
{
    ir_values variables = ir_private_variables(function);
    for (size_t i = 0; i < variables.count; i++)
        if (LLVMGetAlignment(variables.at[i]) < WIDEST_ACCESS &&
            ir_size_of(LLVMGetGlobalParent(function), LLVMGetAllocatedType(variables.at[i])) >=
                WIDEST_ACCESS)
            LLVMSetAlignment(variables.at[i], WIDEST_ACCESS);
}

void cc_compile_ptx(cc_program *program, fx_image *image)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMModuleRef module = move_constant_to_global(program->module);
    const char *gpu = ptx_lower_atomics(module, program->is_sycl) ? VOLTA : OLDEST_GPU;
    LLVMTargetMachineRef machine = ir_target(module, TRIPLE, gpu, "+ptx70");
    static const gpu_target target = {.convention = LLVMPTXKernelCallConv,
                                      .struct_attribute = "byval",
                                      .bound_group = bound_group,
                                      .build_query = build_query,
                                      .sub_group_width = WARP,
                                      .build_id_in_sub_group = build_id_in_warp,
                                      .build_shuffle = build_shuffle,
                                      .build_ballot = build_ballot,
                                      .lower = lower_call};
    ptx_align_data(module);
    gpu_make_kernels(program, module, machine, &target);
    ir_run_own_pass(module, align_private_arrays);
    tune_llvm(program->is_sycl);
    ptx_optimise(module, machine);
    ir_run_own_pass(module, ptx_expand_copies);

    if (ptx_has_unaligned_address(module))
        machine = ir_target(module, TRIPLE, gpu, "+ptx71");
    ptx_break_cycles(module);
    if (program->debugging.keeps_lines)
        debug_finish_as_lines(module);
    LLVMMemoryBufferRef emitted = ptx_emit(module, machine);
    fx_buffer text = ptx_restore_cycles(
        CC_FORMAT("%.*s", (int)LLVMGetBufferSize(emitted), LLVMGetBufferStart(emitted)));
    image->kind = FX_IMAGE_PTX;
    image->code = text.data;
    image->code_size = text.size;
}
