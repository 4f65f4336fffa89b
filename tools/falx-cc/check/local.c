/* Decides which checks each access of local memory needs; builtins/checks.cl has them. */
#include "check/checker.h"

#include "ir/flow.h"
#include "ir/placeholders.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

enum {
    LARGEST_GRANULE = 16,
    LEAST_EPOCH_BITS = 3,
    MAX_UPDATE_STEPS = 3,
    /* Beside a stretch's check_flags. */
    HAS_LOCKS = 1 << 8
};

static bool may_be_local(const check_access *access)
{
    return access->spaces & CHECK_IN_LOCAL;
}

static bool has_local_memory(const checker *in)
{
    for (size_t i = 0; i < in->signature->param_count; i++)
        if (in->signature->params[i].info.kind == FALX_PARAM_LOCAL)
            return true;
    ir_values variables = ir_variables(LLVMGetGlobalParent(in->body));
    for (size_t i = 0; i < variables.count; i++)
        if (ir_is_local_pointer(LLVMTypeOf(variables.at[i])))
            return true;
    return false;
}

/* Each access covers whole granules. */
static uint32_t choose_granule(const checker *in)
{
    size_t sizes = 0;
    for (const check_access *one = in->accesses; one < in->accesses + in->access_count; one++)
        if (may_be_local(one))
            sizes |= LARGEST_GRANULE | one->alignment |
                     (LLVMIsAConstantInt(one->bytes) ? LLVMConstIntGetZExtValue(one->bytes) : 1);
    return has_local_memory(in) ? (uint32_t)(sizes & -sizes) : 0;
}

/* A *stretch* is the blocks that are connected other than through a barrier. */
typedef struct stretches {
    flow_graph graph;
    size_t *leaders; /* for each block, one nearer to that which stands for its stretch */
    unsigned *flags;
} stretches;

static size_t stretch_of(const stretches *all, LLVMBasicBlockRef block)
{
    size_t at = flow_number(&all->graph, block);
    while (all->leaders[at] != at)
        at = all->leaders[at] = all->leaders[all->leaders[at]];
    return at;
}

static stretches find_stretches(LLVMValueRef body)
{
    ir_values barriers = ir_calls_to(body, CC_BARRIER);
    for (size_t i = 0; i < barriers.count; i++)
        flow_split_before(barriers.at[i]);
    stretches all = {flow_of(body)};
    all.leaders = CC_NEW(all.graph.count, size_t);
    all.flags = CC_NEW(all.graph.count, unsigned);
    for (size_t i = 0; i < all.graph.count; i++)
        all.leaders[i] = i;
    for (size_t i = 0; i < all.graph.count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(all.graph.blocks[i]);
        for (unsigned s = 0; s < LLVMGetNumSuccessors(branch); s++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(branch, s);
            size_t own = stretch_of(&all, all.graph.blocks[i]), other = stretch_of(&all, next);
            if (strcmp(ir_callee_name(LLVMGetFirstInstruction(next)), CC_BARRIER) != 0)
                all.leaders[own] = other;
        }
    }
    return all;
}

static unsigned *flags_at(const stretches *all, const check_access *access)
{
    return &all->flags[stretch_of(all, LLVMGetInstructionParent(access->instruction))];
}

/* Work-items may order their plain accesses by it, which shadows cannot follow. */
static bool may_be_lock(LLVMValueRef atomic)
{
    return LLVMIsAAtomicCmpXchgInst(atomic) ||
           LLVMGetOrdering(atomic) != LLVMAtomicOrderingMonotonic ||
           (LLVMIsAAtomicRMWInst(atomic) &&
            LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpXchg);
}

static void note_accesses(const checker *in, const stretches *all)
{
    for (const check_access *one = in->accesses; one < in->accesses + in->access_count; one++) {
        if (!may_be_local(one))
            continue;
        *flags_at(all, one) |= one->kind == FX_SITE_READ ? CHECK_MEETS_READS : CHECK_MEETS_WRITES;
        if (one->kind == FX_SITE_ATOMIC && may_be_lock(one->instruction))
            *flags_at(all, one) |= HAS_LOCKS;
    }
}

/* To set a vector's component or a bit-field, clang reads all that lies around it. */
static bool is_for_partial_write(LLVMValueRef load)
{
    LLVMValueRef at = load;
    for (int step = 0; step < MAX_UPDATE_STEPS && ir_users(at).count == 1; step++) {
        at = LLVMGetUser(LLVMGetFirstUse(at));
        if (LLVMIsAStoreInst(at))
            return step > 0 && ir_address(at) == ir_address(load);
        LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
        if (opcode != LLVMInsertElement && opcode != LLVMShuffleVector &&
            opcode != (step == 0 ? LLVMAnd : LLVMOr))
            break;
    }
    return false;
}

static bool is_read_in_part(LLVMValueRef load)
{
    ir_values users = ir_users(load);
    for (size_t i = 0; i < users.count; i++)
        if (!LLVMIsAExtractElementInst(users.at[i]) && !LLVMIsAShuffleVectorInst(users.at[i]))
            return false;
    return true;
}

/* LLVM also copies a small struct as an integer, and the calling convention as an aggregate. */
static bool may_have_padding(const checker *in, LLVMValueRef read)
{
    if (LLVMIsAMemIntrinsic(read) || is_read_in_part(read))
        return true;
    LLVMTypeRef type = LLVMTypeOf(read);
    return ir_is_vector(type) ? false
                              : ir_part_count(type) > 0 || (in->table->is_sycl && ir_bits(type));
}

static unsigned needs_of(const checker *in, const check_access *access)
{
    LLVMValueRef at = access->instruction;
    bool reads =
        access->kind == FX_SITE_READ || (access->kind == FX_SITE_ATOMIC && !LLVMIsAStoreInst(at) &&
                                         !(LLVMIsAAtomicRMWInst(at) && !LLVMGetFirstUse(at) &&
                                           LLVMGetAtomicRMWBinOp(at) == LLVMAtomicRMWBinOpXchg));
    if (!reads || (LLVMIsALoadInst(at) && is_for_partial_write(at)))
        return 0;
    return access->kind == FX_SITE_READ && may_have_padding(in, at) ? CHECK_ANY_WRITTEN
                                                                    : CHECK_ALL_WRITTEN;
}

/* Builds 0 if the memory holds what a store of a number writes there, and otherwise 1. */
static LLVMValueRef build_differs(const check_access *access, LLVMValueRef address)
{
    LLVMValueRef value = LLVMGetOperand(access->instruction, 0);
    if (!LLVMIsAStoreInst(access->instruction) || ir_part_count(LLVMTypeOf(value)) > 0 ||
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind || LLVMTypeOf(value) == ir_i1)
        return ir_int(ir_i64, 1);
    LLVMTypeRef bits =
        LLVMIntTypeInContext(ir_context, 8 * (unsigned)LLVMConstIntGetZExtValue(access->bytes));
    LLVMValueRef held = LLVMBuildLoad2(ir_builder, bits, address, "");
    LLVMSetAlignment(held, (unsigned)access->alignment);
    value = LLVMBuildZExtOrBitCast(ir_builder, LLVMBuildFreeze(ir_builder, value, ""), bits, "");
    return LLVMBuildZExt(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntNE, held, value, ""), ir_i64,
                         "");
}

/* Builds how many of its bytes are local ones. */
static LLVMValueRef build_local_bytes(const check_access *access, LLVMValueRef address)
{
    if (access->spaces == CHECK_IN_LOCAL)
        return access->bytes;
    LLVMValueRef offset = LLVMBuildSub(ir_builder, address, CHECK_FIELD(ir_i64, local.start), "");
    return LLVMBuildSelect(
        ir_builder,
        LLVMBuildICmp(ir_builder, LLVMIntULT, offset, CHECK_FIELD(ir_i64, local.bytes), ""),
        access->bytes, ir_int(ir_i64, 0), "");
}

/* `again` goes by way of a zero that LLVM cannot know, so that it reads what another lane wrote. */
static void call_check(const checker *in, const check_access *access, const char *name,
                       unsigned flags, LLVMValueRef unit, bool again)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    LLVMValueRef zero = CHECK_FIELD(ir_i64, zero);
    LLVMValueRef address = LLVMBuildPtrToInt(ir_builder, access->address, ir_i64, "");
    CHECK_CALL(name, access->site, access->origin.array, access->origin.array_bytes,
               access->origin.offset, build_local_bytes(access, address), address,
               build_differs(access, again ? ir_add(access->address, zero) : access->address),
               ir_int(ir_i64, flags), ir_int(ir_i64, in->table->granule),
               ir_int(ir_i64, in->table->item_shift), unit, CHECK_FIELD(pointer, writers),
               CHECK_FIELD(pointer, first_readers), CHECK_FIELD(pointer, other_readers), zero,
               CHECK_FIELD(pointer, epochs));
}

/* Builds how many neighbouring work-items count as one, as they may order their own accesses. The
 * CPU target keeps a SYCL kernel's volatile stores in step. */
static LLVMValueRef build_unit(const checker *in)
{
    bool has_sub_groups = ir_calls_to(in->body, CC_SUB_GROUP_BARRIER).count > 0;
    for (const check_access *one = in->accesses; one < in->accesses + in->access_count; one++)
        has_sub_groups |= in->table->is_sycl && may_be_local(one) &&
                          LLVMIsAStoreInst(one->instruction) && LLVMGetVolatile(one->instruction);
    LLVMValueRef query = ir_int(ir_i32, CC_SUB_GROUP_WIDTH);
    ir_position_at_start(in->body);
    return has_sub_groups ? ir_call_named(CC_SUB_GROUP_QUERY, ir_i32, &query, 1)
                          : ir_int(ir_i32, 1);
}

void check_local_accesses(checker *in)
{
    in->table->granule = choose_granule(in);
    if (in->table->granule == 0)
        return;
    in->table->item_shift = 1 + 64 - (uint32_t)__builtin_clzll(check_site_count(in));
    if (in->table->item_shift + FX_SHADOW_ITEM_BITS + LEAST_EPOCH_BITS > 32)
        cc_reject("kernel '%s' has too many accesses to be checked", in->signature->name);
    const stretches all = find_stretches(in->body);
    note_accesses(in, &all);
    LLVMValueRef unit = build_unit(in);
    for (const check_access *one = in->accesses; one < in->accesses + in->access_count; one++) {
        if (!may_be_local(one))
            continue;
        unsigned flags = *flags_at(&all, one) & HAS_LOCKS ? 0 : *flags_at(&all, one);
        LLVMPositionBuilderBefore(ir_builder, one->instruction);
        call_check(in, one,
                   one->kind == FX_SITE_READ    ? "read"
                   : one->kind == FX_SITE_WRITE ? "write"
                                                : "atomic",
                   flags | needs_of(in, one), unit, false);
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(one->instruction));
        if (one->kind == FX_SITE_WRITE && flags)
            call_check(in, one, "written", flags, unit, true);
    }
}
