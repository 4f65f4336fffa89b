/* The targets gfx*: a code object for HIP. */
#include "target/gpu/gpu.h"

#include "support/errors.h"
#include "support/memory.h"
#include "target/gpu/kernels.h"

#include <string.h>

#define TRIPLE "amdgcn-amd-amdhsa"

enum {
    /* The newest that ROCm 5 loads. */
    CODE_OBJECT_VERSION = 400,
    /* In HSA's dispatch packet: three 16-bit group sizes, and three 32-bit global sizes. */
    GROUP_SIZE_AT = 4,
    GLOBAL_SIZE_AT = 12
};

bool cc_is_amd_target(const char *name)
{
    static const char *const known[] = {
        "gfx803",  "gfx900",  "gfx902",  "gfx904",  "gfx906",  "gfx908",  "gfx909",
        "gfx90a",  "gfx90c",  "gfx942",  "gfx950",  "gfx1010", "gfx1011", "gfx1012",
        "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035",
        "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151",
        "gfx1152", "gfx1153", "gfx1200", "gfx1201", "gfx1250", "gfx1251", NULL};
    return cc_is_listed(name, known);
}

static LLVMValueRef read_packet(LLVMTypeRef type, unsigned first, unsigned dimension)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, IR_CONSTANT_SPACE);
    LLVMValueRef packet = ir_call_named("llvm.amdgcn.dispatch.ptr", pointer, NULL, 0);
    unsigned offset = first + dimension * LLVMGetIntTypeWidth(type) / 8;
    LLVMValueRef value =
        LLVMBuildLoad2(ir_builder, type, ir_offset(packet, ir_int(ir_i64, offset)), "");
    return LLVMBuildZExtOrBitCast(ir_builder, value, ir_i32, "");
}

/* The packet is the same in every version of the code object; the hidden arguments are not. */
static LLVMValueRef build_query(LLVMValueRef kernel, enum cc_query_kind kind, unsigned dimension)
{
    LLVMValueRef value = LLVMGetLastParam(kernel);
    if (kind == CC_LOCAL_ID || kind == CC_GROUP_ID)
        value = ir_call_named(CC_FORMAT("llvm.amdgcn.work%s.id.%c",
                                        kind == CC_LOCAL_ID ? "item" : "group", "xyz"[dimension]),
                              ir_i32, NULL, 0);
    else if (kind != CC_WORK_DIM)
        value = read_packet(LLVMInt16TypeInContext(ir_context), GROUP_SIZE_AT, dimension);
    if (kind == CC_GROUP_COUNT)
        value =
            LLVMBuildUDiv(ir_builder, read_packet(ir_i32, GLOBAL_SIZE_AT, dimension), value, "");
    return LLVMBuildZExt(ir_builder, value, ir_i64, "");
}

/* Without this a group has 256 work-items at most. */
static void bound_group(LLVMValueRef kernel, const fx_signature *signature)
{
    size_t size = gpu_required_group(signature);
    size_t largest = signature->largest_group ? fx_min(signature->largest_group, GPU_LARGEST_GROUP)
                                              : GPU_LARGEST_GROUP;
    ir_add_text_attribute(kernel, "amdgpu-flat-work-group-size",
                          size ? CC_FORMAT("%zu,%zu", size, size) : CC_FORMAT("1,%zu", largest));
    ir_add_text_attribute(kernel, "uniform-work-group-size", "true");
}

static LLVMValueRef build_id_in_wavefront(void)
{
    LLVMValueRef args[] = {LLVMConstAllOnes(ir_i32), ir_int(ir_i32, 0)};
    args[1] = ir_call_named("llvm.amdgcn.mbcnt.lo", ir_i32, args, FX_COUNT(args));
    return ir_call_named("llvm.amdgcn.mbcnt.hi", ir_i32, args, FX_COUNT(args));
}

static LLVMValueRef build_shuffle(const gpu_target *target, LLVMValueRef value,
                                  LLVMValueRef operand, enum cc_shuffle_mode mode)
{
    LLVMValueRef own = build_id_in_wavefront(), last = ir_int(ir_i32, target->sub_group_width - 1);
    LLVMValueRef from = operand;
    if (mode == CC_SHUFFLE_XOR) {
        from = LLVMBuildXor(ir_builder, own, operand, "");
    } else if (mode != CC_SHUFFLE_INDEX) {
        bool is_up = mode == CC_SHUFFLE_UP;
        LLVMValueRef room = is_up ? own : LLVMBuildSub(ir_builder, last, own, "");
        from = LLVMBuildSelect(
            ir_builder, LLVMBuildICmp(ir_builder, LLVMIntUGT, operand, room, ""), own,
            LLVMBuildBinOp(ir_builder, is_up ? LLVMSub : LLVMAdd, own, operand, ""), "");
    }
    LLVMValueRef bytes =
        LLVMBuildShl(ir_builder, LLVMBuildAnd(ir_builder, from, last, ""), ir_int(ir_i32, 2), "");
    return ir_call_named("llvm.amdgcn.ds.bpermute", ir_i32, (LLVMValueRef[]){bytes, value}, 2);
}

static LLVMValueRef build_ballot(const gpu_target *target, LLVMValueRef holds)
{
    LLVMTypeRef mask = LLVMIntTypeInContext(ir_context, target->sub_group_width);
    return ir_call_intrinsic("llvm.amdgcn.ballot", &mask, 1, &holds, 1);
}

static void name_scope(LLVMValueRef atomic)
{
    static const char *const names[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
    enum cc_scope scope;
    if (cc_find_scope(atomic, &scope))
        LLVMSetAtomicSyncScopeID(
            atomic, LLVMGetSyncScopeID(ir_context, names[scope], strlen(names[scope])));
}

/* A failed assertion still stops the kernel, without its message. */
static void drop_print(LLVMValueRef call)
{
    if (!LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(call))))
        cc_reject("printf is not supported on AMD targets; write to a buffer");
    ir_replace(call, ir_int(ir_i32, 0));
}

static void build_fence(LLVMAtomicOrdering ordering, const char *scope)
{
    LLVMBuildFenceSyncScope(ir_builder, ordering,
                            LLVMGetSyncScopeID(ir_context, scope, strlen(scope)), "");
}

static void lower(LLVMValueRef instruction)
{
    const char *callee = ir_callee_name(instruction);
    if (LLVMIsAtomic(instruction))
        name_scope(instruction);
    if (strcmp(callee, CC_PRINT) == 0) {
        drop_print(instruction);
        return;
    }
    LLVMPositionBuilderBefore(ir_builder, instruction);
    if (strcmp(callee, CC_BARRIER) == 0) {
        build_fence(LLVMAtomicOrderingRelease, "workgroup");
        ir_call_named("llvm.amdgcn.s.barrier", ir_void, NULL, 0);
        build_fence(LLVMAtomicOrderingAcquire, "workgroup");
    } else if (strcmp(callee, CC_SUB_GROUP_BARRIER) == 0) {
        build_fence(LLVMAtomicOrderingRelease, "wavefront");
        ir_call_named("llvm.amdgcn.wave.barrier", ir_void, NULL, 0);
        build_fence(LLVMAtomicOrderingAcquire, "wavefront");
    } else if (strcmp(callee, CC_FENCE) == 0) {
        build_fence(LLVMAtomicOrderingAcquireRelease, "agent");
    } else {
        return;
    }
    LLVMInstructionEraseFromParent(instruction);
}

/* The front end's stack is in the generic address space, and AMD's has its own. */
static void move_stack(LLVMValueRef body)
{
    ir_values variables = ir_private_variables(body);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef old = variables.at[i];
        LLVMPositionBuilderBefore(ir_builder, old);
        LLVMValueRef slot = LLVMBuildAlloca(ir_builder, LLVMGetAllocatedType(old), "");
        LLVMSetAlignment(slot, LLVMGetAlignment(old));
        ir_move_private_variable(old,
                                 LLVMBuildAddrSpaceCast(ir_builder, slot, LLVMTypeOf(old), ""));
    }
}

void cc_compile_amdgpu(cc_program *program, fx_image *image)
{
    /* gfx10 and later have names of four digits, and wavefronts of 32. */
    const gpu_target target = {.convention = LLVMAMDGPUKERNELCallConv,
                               .struct_space = IR_CONSTANT_SPACE,
                               .struct_attribute = "byref",
                               .bound_group = bound_group,
                               .build_query = build_query,
                               .sub_group_width =
                                   strlen(image->target) > strlen("gfx90a") ? 32 : 64,
                               .build_id_in_sub_group = build_id_in_wavefront,
                               .build_shuffle = build_shuffle,
                               .build_ballot = build_ballot,
                               .lower = lower};
    static const char version[] = "amdhsa_code_object_version";
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMModuleRef module = program->module;
    LLVMTargetMachineRef machine = ir_target(module, TRIPLE, image->target, "");
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorError, version, strlen(version),
                      LLVMValueAsMetadata(ir_int(ir_i32, CODE_OBJECT_VERSION)));
    for (size_t k = 0; k < program->kernel_count; k++)
        move_stack(cc_kernel_body(module, k));
    gpu_make_kernels(program, module, machine, &target);
    ir_run_passes(module, machine, "default<O3>");

    fx_buffer object = ir_emit_shared_object(module, machine, (cc_words){0});
    image->kind = FX_IMAGE_AMDGPU;
    image->code = object.data;
    image->code_size = object.size;
}
