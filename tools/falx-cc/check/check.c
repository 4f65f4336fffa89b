/* Finds what is to be checked, and adds the checks of bounds, barriers and sub-groups. */
#include "check/check.h"

#include "builtins/embedded.h"
#include "check/checker.h"
#include "ir/placeholders.h"
#include "support/memory.h"

#include <string.h>

CC_EMBED(checks, "checks.bc");

static void add_access(checker *in, LLVMValueRef instruction, unsigned operand, fx_site_kind kind)
{
    LLVMValueRef address = LLVMGetOperand(instruction, operand), bytes;
    size_t alignment;
    if (LLVMIsAMemIntrinsic(instruction)) {
        LLVMPositionBuilderBefore(ir_builder, instruction);
        bytes = LLVMBuildZExtOrBitCast(ir_builder, LLVMGetOperand(instruction, 2), ir_i64, "");
        alignment = ir_alignment_of_operand(instruction, operand);
    } else {
        LLVMTypeRef type = ir_is_access(instruction) ? ir_accessed_type(instruction)
                                                     : LLVMTypeOf(LLVMGetOperand(instruction, 1));
        bytes = ir_int(ir_i64, LLVMStoreSizeOfType(
                                   LLVMGetModuleDataLayout(LLVMGetGlobalParent(in->body)), type));
        alignment = LLVMGetAlignment(instruction);
    }
    in->accesses[in->access_count++] = (check_access){instruction,
                                                      address,
                                                      bytes,
                                                      kind,
                                                      alignment,
                                                      check_spaces_of(address),
                                                      check_add_site(in, kind, instruction),
                                                      check_origin_of(in, address)};
}

static void list_accesses(checker *in, ir_values all)
{
    in->accesses = CC_NEW(2 * all.count, check_access);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        if (LLVMIsAMemIntrinsic(at) && !LLVMIsAMemSetInst(at))
            add_access(in, at, 1, FX_SITE_READ);
        if (LLVMIsAMemIntrinsic(at))
            add_access(in, at, 0, FX_SITE_WRITE);
        else if (LLVMIsAtomic(at) && !LLVMIsAFenceInst(at))
            add_access(in, at, LLVMIsAStoreInst(at) ? 1 : 0, FX_SITE_ATOMIC);
        else if (LLVMIsALoadInst(at))
            add_access(in, at, 0, FX_SITE_READ);
        else if (LLVMIsAStoreInst(at))
            add_access(in, at, 1, FX_SITE_WRITE);
    }
}

/* A private array whose address is taken could no longer be interleaved. */
static void check_bounds(const check_access *access)
{
    LLVMPositionBuilderBefore(ir_builder, access->instruction);
    LLVMValueRef address = access->spaces == CHECK_IN_PRIVATE
                               ? ir_int(ir_i64, 0)
                               : LLVMBuildPtrToInt(ir_builder, access->address, ir_i64, "");
    CHECK_CALL("bounds", access->site, access->origin.array, access->origin.array_bytes,
               access->origin.offset, access->bytes, address);
}

static void check_group_function(checker *in, LLVMValueRef call, bool has_parts)
{
    static const char *const of_sub_group[] = {CC_SUB_GROUP_BARRIER, CC_SHUFFLE, CC_BALLOT, NULL};
    const char *callee = ir_callee_name(call);
    LLVMPositionBuilderBefore(ir_builder, call);
    if (strcmp(callee, CC_BARRIER) == 0) {
        in->table->has_barriers = true;
        CHECK_CALL("barrier", check_add_site(in, FX_SITE_BARRIER, call),
                   CHECK_FIELD(LLVMPointerTypeInContext(ir_context, 0), reached));
    } else if (!has_parts && cc_is_listed(callee, of_sub_group)) {
        CHECK_CALL("sub_group", check_add_site(in, FX_SITE_SUB_GROUP, call));
    }
}

/* LLVM must not conclude from an address that it lies within its array. */
static void drop_promises(LLVMValueRef instruction)
{
    if (LLVMIsAGetElementPtrInst(instruction))
        LLVMGEPSetNoWrapFlags(instruction, 0);
    else if (strcmp(ir_callee_name(instruction), CC_BOUNDED) == 0)
        ir_replace(instruction, LLVMGetOperand(instruction, 0));
    else if (strcmp(ir_callee_name(instruction), CC_HAS_PARTS) == 0)
        LLVMInstructionEraseFromParent(instruction);
}

static void add_checks(const cc_program *program, size_t index)
{
    checker in = {cc_kernel_body(program->module, index), &program->kernels[index],
                  program->captures ? &program->captures[index] : NULL, CC_NEW(1, fx_check_table)};
    in.table->is_sycl = program->is_sycl;
    ir_values all = ir_instructions(in.body);
    list_accesses(&in, all);
    for (size_t i = 0; i < in.access_count; i++)
        check_bounds(&in.accesses[i]);
    bool has_parts = ir_calls_to(in.body, CC_HAS_PARTS).count > 0;
    for (size_t i = 0; i < all.count; i++)
        check_group_function(&in, all.at[i], has_parts);
    check_local_accesses(&in);
    for (size_t i = 0; i < all.count; i++)
        drop_promises(all.at[i]);
    check_write_table(&in);
}

void cc_add_checks(const cc_program *program)
{
    for (size_t k = 0; k < program->kernel_count; k++)
        add_checks(program, k);
    ir_link(program->module, ir_read_bitcode(checks_start, CC_EMBEDDED_SIZE(checks), "the checks"));
    ir_values functions = ir_functions(program->module);
    for (size_t i = 0; i < functions.count; i++) {
        cc_leave_front_end(functions.at[i]);
        if (!cc_is_kernel_body(functions.at[i]))
            ir_mark_for_inlining(functions.at[i]);
    }
    ir_run_passes(program->module, NULL,
                  "function(sroa),always-inline,globaldce,function(instsimplify,adce)");
}
