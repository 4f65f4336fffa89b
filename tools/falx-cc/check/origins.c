/* Follows a pointer back to its array. So an access is held to that array, even where it lands in
 * another. */
#include "check/checker.h"

#include "ir/names.h"
#include "ir/placeholders.h"
#include "support/memory.h"

#include <string.h>

enum {
    MAX_SEARCHED_OPERANDS = 16
};

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAInstruction(value)    ? LLVMGetInstructionOpcode(value)
           : LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value)
                                        : LLVMRet;
}

static bool is_bounded(LLVMValueRef pointer)
{
    return strcmp(ir_callee_name(pointer), CC_BOUNDED) == 0;
}

/* Whether it points into the same array as its first operand. */
static bool is_derived(LLVMValueRef pointer)
{
    LLVMOpcode opcode = opcode_of(pointer);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze ||
           is_bounded(pointer);
}

/* The first of the operands among which it chooses, or else their count. */
static unsigned first_choice(LLVMValueRef pointer)
{
    return LLVMIsAPHINode(pointer)      ? 0
           : LLVMIsASelectInst(pointer) ? 1
                                        : (unsigned)LLVMGetNumOperands(pointer);
}

static bool is_choice(LLVMValueRef pointer)
{
    return LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer);
}

unsigned check_spaces_of(LLVMValueRef pointer)
{
    unsigned spaces = 0;
    ir_values met = {0};
    ir_values_add(&met, pointer);
    for (size_t next = 0; next < met.count; next++) {
        LLVMValueRef at = met.at[next];
        while (LLVMGetPointerAddressSpace(LLVMTypeOf(at)) == 0 && is_derived(at))
            at = LLVMGetOperand(at, 0);
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(at)) != 0)
            spaces |= ir_is_local_pointer(LLVMTypeOf(at)) ? CHECK_IN_LOCAL : CHECK_ELSEWHERE;
        else if (LLVMIsAAllocaInst(at) || LLVMIsAArgument(at))
            spaces |= CHECK_IN_PRIVATE;
        else if (!is_choice(at))
            spaces |= CHECK_ELSEWHERE | (LLVMIsConstant(at) ? 0 : CHECK_IN_LOCAL);
        else
            for (unsigned i = first_choice(at); i < ir_operand_count(at); i++)
                if (!ir_values_have(&met, LLVMGetOperand(at, i)))
                    ir_values_add(&met, LLVMGetOperand(at, i));
    }
    return spaces;
}

static check_origin remember(checker *in, LLVMValueRef pointer, check_origin origin)
{
    check_origin *kept = CC_NEW(1, check_origin);
    *kept = origin;
    ir_map_put(&in->origins, pointer, kept);
    return origin;
}

static void position_after(const checker *in, LLVMValueRef pointer)
{
    if (LLVMIsAInstruction(pointer))
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(pointer));
    else
        ir_position_at_start(in->body);
}

/* Builds what an address adds to its first operand. It folds if the indices are constant. */
static LLVMValueRef build_distance(LLVMModuleRef module, LLVMValueRef address)
{
    LLVMValueRef distance = ir_int(ir_i64, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            distance = ir_add(distance, ir_int(ir_i64, ir_offset_of(module, type, field)));
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        index = LLVMBuildIntCast2(ir_builder, index, ir_i64, true, "");
        distance = ir_add(distance, LLVMBuildMul(ir_builder, index,
                                                 ir_int(ir_i64, ir_size_of(module, type)), ""));
    }
    return distance;
}

static const fx_param *param_of(const checker *in, LLVMValueRef argument)
{
    unsigned index = 0;
    while (LLVMGetParam(in->body, index) != argument)
        index++;
    return &in->signature->params[index];
}

static check_origin whole(checker *in, fx_array_kind kind, const char *name, LLVMValueRef bytes)
{
    return (check_origin){check_add_array(in, kind, name), ir_int(ir_i64, 0), bytes};
}

static check_origin found(checker *in, LLVMValueRef pointer, const char *name)
{
    LLVMValueRef address = LLVMBuildPtrToInt(ir_builder, pointer, ir_i64, "");
    return (check_origin){
        check_add_array(in, FX_ARRAY_FOUND, name),
        LLVMBuildSub(ir_builder, address, check_find(address, offsetof(fx_bounds, start)), ""),
        check_find(address, offsetof(fx_bounds, bytes))};
}

/* `offset` is the pointer's in the argument block. */
static check_origin given(checker *in, LLVMValueRef pointer, size_t offset, const char *name)
{
    fx_check_table *table = in->table;
    size_t slot = 0;
    while (slot < table->given_count && table->given_offsets[slot] != offset)
        slot++;
    if (slot == FX_CHECK_MOST_GIVEN)
        return found(in, pointer, name);
    table->given_offsets[slot] = (uint32_t)offset;
    table->given_count += slot == table->given_count;
    size_t bounds = offsetof(fx_check_frame, given) + slot * sizeof(fx_bounds);
    return (check_origin){
        check_add_array(in, FX_ARRAY_GIVEN, name),
        LLVMBuildSub(ir_builder, LLVMBuildPtrToInt(ir_builder, pointer, ir_i64, ""),
                     check_load_field(ir_i64, bounds + offsetof(fx_bounds, start)), ""),
        check_load_field(ir_i64, bounds + offsetof(fx_bounds, bytes))};
}

/* The struct among the arguments that the value is loaded from, at a constant offset; or NULL. */
static const fx_param *find_holder(const checker *in, LLVMValueRef value, size_t *offset)
{
    if (!LLVMIsALoadInst(value))
        return NULL;
    LLVMValueRef address = ir_address(value);
    for (*offset = 0; LLVMIsAGetElementPtrInst(address); address = LLVMGetOperand(address, 0)) {
        LLVMPositionBuilderBefore(ir_builder, address);
        LLVMValueRef distance = build_distance(LLVMGetGlobalParent(in->body), address);
        if (!LLVMIsAConstantInt(distance))
            return NULL;
        *offset += LLVMConstIntGetZExtValue(distance);
    }
    const fx_param *param = LLVMIsAArgument(address) ? param_of(in, address) : NULL;
    return param && param->info.kind == FALX_PARAM_VALUE && *offset < param->info.bytes &&
                   param->info.bytes - *offset >= sizeof(void *)
               ? param
               : NULL;
}

/* That of the nearest capture which the value is computed from. */
static const char *name_of_capture(const checker *in, LLVMValueRef value)
{
    ir_values met = {0};
    ir_values_add(&met, value);
    for (size_t next = 0; in->captures && next < fx_min(met.count, MAX_SEARCHED_OPERANDS); next++) {
        LLVMValueRef at = met.at[next];
        size_t offset;
        if (find_holder(in, at, &offset) == in->signature->params)
            return offset / sizeof(void *) < in->captures->count
                       ? in->captures->words[offset / sizeof(void *)]
                       : "";
        for (unsigned i = 0;
             LLVMIsAInstruction(at) && !LLVMIsALoadInst(at) && i < ir_operand_count(at); i++)
            ir_values_add(&met, LLVMGetOperand(at, i));
    }
    return "";
}

static check_origin of_argument(checker *in, LLVMValueRef argument)
{
    const fx_param *param = param_of(in, argument);
    if (param->info.kind == FALX_PARAM_POINTER)
        return given(in, argument, param->offset, param->info.name);
    if (param->info.kind != FALX_PARAM_LOCAL)
        return whole(in, FX_ARRAY_PRIVATE, in->table->is_sycl ? "" : param->info.name,
                     ir_int(ir_i64, param->info.bytes));
    LLVMValueRef offset = ir_int(ir_i64, param->offset);
    return whole(in, FX_ARRAY_LOCAL, param->info.name,
                 ir_call_named(CHECK_LOCAL_BYTES, ir_i64, &offset, 1));
}

/* clang and LLVM join parts to the source's names with dots. */
static const char *name_of_variable(const checker *in, LLVMValueRef variable)
{
    const char *name =
        LLVMIsAAllocaInst(variable) ? ir_name(variable) : cc_name_in_source(variable);
    bool is_local = ir_is_local_pointer(LLVMTypeOf(variable));
    if (is_local && (in->table->is_sycl || strncmp(name, "falx.", strlen("falx.")) == 0))
        return "";
    if (strncmp(name, "__const.", strlen("__const.")) == 0)
        name = strchr(name, '.') + 1;
    if (!LLVMIsAAllocaInst(variable) && strchr(name, '.'))
        name = strchr(name, '.') + 1;
    return CC_FORMAT("%.*s", (int)strcspn(name, "."), name);
}

static check_origin of_variable(checker *in, LLVMValueRef variable)
{
    bool is_private = LLVMIsAAllocaInst(variable);
    LLVMTypeRef type =
        is_private ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
    LLVMValueRef bytes = ir_int(ir_i64, ir_size_of(LLVMGetGlobalParent(in->body), type));
    if (is_private)
        bytes = LLVMBuildMul(
            ir_builder, bytes,
            LLVMBuildIntCast2(ir_builder, LLVMGetOperand(variable, 0), ir_i64, false, ""), "");
    return whole(in,
                 is_private                                  ? FX_ARRAY_PRIVATE
                 : ir_is_local_pointer(LLVMTypeOf(variable)) ? FX_ARRAY_LOCAL
                 : LLVMIsGlobalConstant(variable)            ? FX_ARRAY_CONSTANT
                                                             : FX_ARRAY_GLOBAL,
                 name_of_variable(in, variable), bytes);
}

static check_origin of_start(checker *in, LLVMValueRef pointer)
{
    size_t offset;
    LLVMValueRef loaded = LLVMIsAIntToPtrInst(pointer) ? LLVMGetOperand(pointer, 0) : pointer;
    const fx_param *holder = find_holder(in, loaded, &offset);
    const char *name =
        name_of_capture(in, is_bounded(pointer) ? LLVMGetOperand(pointer, 0) : loaded);
    position_after(in, pointer);
    if (is_bounded(pointer))
        return (check_origin){
            check_add_array(
                in, check_spaces_of(pointer) == CHECK_IN_LOCAL ? FX_ARRAY_LOCAL : FX_ARRAY_GLOBAL,
                name),
            LLVMGetOperand(pointer, 1), LLVMGetOperand(pointer, 2)};
    if (LLVMIsAArgument(pointer))
        return of_argument(in, pointer);
    if (LLVMIsAAllocaInst(pointer) || LLVMIsAGlobalVariable(pointer))
        return of_variable(in, pointer);
    if (LLVMIsUndef(pointer) || ir_is_null(pointer))
        return whole(in, FX_ARRAY_FOUND, "", ir_int(ir_i64, 0));
    return holder ? given(in, pointer, holder->offset + offset, name) : found(in, pointer, "");
}

// NOLINTNEXTLINE(misc-no-recursion): each phi is entered once.
static check_origin of_phi(checker *in, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(ir_builder, phi);
    check_origin own;
    own.array = LLVMBuildPhi(ir_builder, ir_i64, "");
    own.offset = LLVMBuildPhi(ir_builder, ir_i64, "");
    own.array_bytes = LLVMBuildPhi(ir_builder, ir_i64, "");
    remember(in, phi, own);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        check_origin incoming = check_origin_of(in, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(own.array, &incoming.array, &from, 1);
        LLVMAddIncoming(own.offset, &incoming.offset, &from, 1);
        LLVMAddIncoming(own.array_bytes, &incoming.array_bytes, &from, 1);
    }
    return own;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain of values that made the pointer.
static check_origin trace(checker *in, LLVMValueRef pointer)
{
    if (LLVMIsASelectInst(pointer)) {
        LLVMValueRef test = LLVMGetOperand(pointer, 0);
        check_origin a = check_origin_of(in, LLVMGetOperand(pointer, 1));
        check_origin b = check_origin_of(in, LLVMGetOperand(pointer, 2));
        position_after(in, pointer);
        a.array = LLVMBuildSelect(ir_builder, test, a.array, b.array, "");
        a.offset = LLVMBuildSelect(ir_builder, test, a.offset, b.offset, "");
        a.array_bytes = LLVMBuildSelect(ir_builder, test, a.array_bytes, b.array_bytes, "");
        return a;
    }
    if (!is_derived(pointer) || is_bounded(pointer))
        return of_start(in, pointer);
    check_origin origin = check_origin_of(in, LLVMGetOperand(pointer, 0));
    if (opcode_of(pointer) != LLVMGetElementPtr)
        return origin;
    LLVMValueRef offset = origin.offset;
    position_after(in, LLVMIsConstant(pointer) ? offset : pointer);
    origin.offset = ir_add(offset, build_distance(LLVMGetGlobalParent(in->body), pointer));
    return origin;
}

// NOLINTNEXTLINE(misc-no-recursion): the same.
check_origin check_origin_of(checker *in, LLVMValueRef pointer)
{
    const check_origin *known = ir_map_get(&in->origins, pointer);
    if (known)
        return *known;
    return LLVMIsAPHINode(pointer) ? of_phi(in, pointer)
                                   : remember(in, pointer, trace(in, pointer));
}
