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
static void bound_group(LLVMValueRef kernel, const size_t *required)
{
    size_t size = required[0] * required[1] * required[2];
    ir_add_text_attribute(kernel, "amdgpu-flat-work-group-size",
                          size ? CC_FORMAT("%zu,%zu", size, size) : "1,1024");
    ir_add_text_attribute(kernel, "uniform-work-group-size", "true");
}

static void build_fence(LLVMAtomicOrdering ordering, const char *scope)
{
    LLVMBuildFenceSyncScope(ir_builder, ordering,
                            LLVMGetSyncScopeID(ir_context, scope, strlen(scope)), "");
}

static void lower(LLVMValueRef instruction)
{
    const char *callee = ir_callee_name(instruction);
    if (strcmp(callee, CC_PRINT) == 0)
        cc_reject("printf is not supported on AMD targets; write to a buffer");
    LLVMPositionBuilderBefore(ir_builder, instruction);
    if (strcmp(callee, CC_BARRIER) == 0) {
        build_fence(LLVMAtomicOrderingRelease, "workgroup");
        ir_call_named("llvm.amdgcn.s.barrier", ir_void, NULL, 0);
        build_fence(LLVMAtomicOrderingAcquire, "workgroup");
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
    static const gpu_target target = {.convention = LLVMAMDGPUKERNELCallConv,
                                      .struct_space = IR_CONSTANT_SPACE,
                                      .struct_attribute = "byref",
                                      .bound_group = bound_group,
                                      .build_query = build_query,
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
