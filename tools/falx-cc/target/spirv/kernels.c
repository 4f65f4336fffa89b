/* Writes kernels: their parameters, their blocks and their entry points. */
#include "target/spirv/writer.h"

#include "support/memory.h"

enum {
    MODEL_KERNEL = 6,
    MODE_LOCAL_SIZE = 17,
    MODE_CONTRACTION_OFF = 31,
    MODE_SUBGROUP_SIZE = 35,
    PARAMETER_BY_VALUE = 2,
    PARAMETER_NO_ALIAS = 4
};

/* A ballot has no more bits. */
#define WIDEST_SUB_GROUP 64

/* ---- Parameters ---- */

LLVMTypeRef spirv_struct_unit(LLVMValueRef kernel, unsigned parameter)
{
    LLVMAttributeRef aligned = ir_find_attribute(kernel, parameter + 1, "align");
    size_t bytes = aligned ? fx_min(LLVMGetEnumAttributeValue(aligned), sizeof(uint64_t)) : 1;
    return LLVMIntTypeInContext(ir_context, 8 * (unsigned)bytes);
}

/* Drivers align local memory for the type that its pointer has, so that is the widest of all. */
static LLVMTypeRef pointee_of(spirv_writer *out, LLVMValueRef kernel, unsigned index)
{
    LLVMAttributeRef by_value = ir_find_attribute(kernel, index + 1, "byval");
    LLVMTypeRef unit = spirv_struct_unit(kernel, index);
    if (ir_is_local_pointer(LLVMTypeOf(LLVMGetParam(kernel, index))))
        return LLVMVectorType(ir_i64, 16);
    if (!by_value)
        return unit;
    size_t size = ir_size_of(out->module, LLVMGetTypeAttributeValue(by_value));
    LLVMTypeRef array = LLVMArrayType2(unit, fx_max(size / (ir_bits(unit) / 8), 1));
    return LLVMStructTypeInContext(ir_context, &array, 1, false);
}

static uint32_t declare_parameter(spirv_writer *out, LLVMValueRef kernel, unsigned index)
{
    LLVMValueRef parameter = LLVMGetParam(kernel, index);
    spirv_define(out, parameter, ++out->last_id);
    spirv_value *known = spirv_record(out, parameter, 0);
    if (!known->has_storage)
        return spirv_type_of(out, parameter);
    known->pointee = pointee_of(out, kernel, index);
    bool is_by_value = ir_find_attribute(kernel, index + 1, "byval");
    if (is_by_value || ir_find_attribute(kernel, index + 1, "noalias"))
        SPIRV_WRITE(&out->decorations, OP_DECORATE, known->id, DECORATION_PARAMETER,
                    is_by_value ? PARAMETER_BY_VALUE : PARAMETER_NO_ALIAS);
    return spirv_pointer_type(out, known->storage, known->pointee);
}

/* No type may be declared twice. The records form a tree of the lists that there have been. */
static uint32_t function_type(spirv_writer *out, uint32_t *words, size_t count)
{
    spirv_value *known = spirv_record(out, out, 0);
    for (size_t i = 1; i < count; i++)
        known = spirv_record(out, known, words[i]);
    if (!known->id) {
        words[0] = known->id = ++out->last_id;
        spirv_write(&out->declarations, OP_TYPE_FUNCTION, words, count * sizeof *words);
    }
    return known->id;
}

static uint32_t write_head(spirv_writer *out, LLVMValueRef kernel)
{
    unsigned count = LLVMCountParams(kernel);
    uint32_t *words = CC_NEW(count + 2, uint32_t), *types = words + 2;
    words[1] = spirv_type(out, ir_void);
    for (unsigned i = 0; i < count; i++)
        types[i] = declare_parameter(out, kernel, i);
    uint32_t id =
        SPIRV_COMPUTE(out, OP_FUNCTION, words[1], 0, function_type(out, words, count + 2));
    for (unsigned i = 0; i < count; i++)
        SPIRV_WRITE(&out->code, OP_FUNCTION_PARAMETER, types[i],
                    spirv_value_of(out, LLVMGetParam(kernel, i)).id);
    return id;
}

/* ---- Blocks ---- */

static uint32_t label_of(spirv_writer *out, LLVMBasicBlockRef block)
{
    spirv_value *known = spirv_record(out, block, 0);
    if (!known->id)
        known->id = ++out->last_id;
    return known->id;
}

/* A phi's values may need code at the ends of their blocks, which may come later. So it is written
 * without them, and the record for this aspect has their place in the code, in words. */
#define PLACE_OF_VALUES 1

static void start_phi(spirv_writer *out, LLVMValueRef phi)
{
    size_t count = 1 + (size_t)2 * LLVMCountIncoming(phi);
    uint32_t *words = CC_NEW(count, uint32_t);
    words[0] = spirv_type_of(out, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        words[2 + 2 * i] = label_of(out, LLVMGetIncomingBlock(phi, i));
    spirv_define(out, phi, spirv_compute(out, OP_PHI, words, count * sizeof *words));
    spirv_record(out, phi, PLACE_OF_VALUES)->id = (uint32_t)(out->code.size / 4 - (count - 1));
}

static void prepare_phis(spirv_writer *out, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == from)
                spirv_record(out, phi, (uintptr_t)from)->id =
                    spirv_choice_for(out, phi, LLVMGetIncomingValue(phi, i));
}

static void finish_phi(spirv_writer *out, LLVMValueRef phi)
{
    uint32_t *code = cc_allocated(out->code.failed ? NULL : out->code.data);
    uint32_t *pairs = code + spirv_record(out, phi, PLACE_OF_VALUES)->id;
    for (size_t i = 0; i < LLVMCountIncoming(phi); i++)
        pairs[2 * i] =
            spirv_record(out, phi, (uintptr_t)LLVMGetIncomingBlock(phi, (unsigned)i))->id;
}

/* SPIR-V has no trap, and a driver would drop whatever leads to an unreachable end. */
static void write_terminator(spirv_writer *out, LLVMValueRef end)
{
    uint32_t labels[2] = {0};
    unsigned count = LLVMGetNumSuccessors(end);
    if (count > 0 && !LLVMIsABranchInst(end))
        spirv_refuse(end, "a jump to a computed address");
    for (unsigned i = 0; i < count; i++) {
        prepare_phis(out, LLVMGetInstructionParent(end), LLVMGetSuccessor(end, i));
        labels[i] = label_of(out, LLVMGetSuccessor(end, i));
    }
    if (count == 2)
        SPIRV_WRITE(&out->code, OP_BRANCH_CONDITIONAL,
                    spirv_value_of(out, LLVMGetCondition(end)).id, labels[0], labels[1]);
    else
        spirv_write(&out->code, count == 1 ? OP_BRANCH : OP_RETURN, labels, count * sizeof *labels);
}

static void write_body(spirv_writer *out, ir_values all)
{
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = out->instruction = all.at[i];
        if (!LLVMGetPreviousInstruction(at))
            SPIRV_WRITE(&out->code, OP_LABEL, label_of(out, LLVMGetInstructionParent(at)));
        for (size_t j = 0; i == 0 && j < all.count; j++)
            if (LLVMIsAAllocaInst(all.at[j]))
                spirv_variable(out, all.at[j], STORAGE_FUNCTION);
        if (LLVMIsAPHINode(at))
            start_phi(out, at);
        else if (LLVMIsATerminatorInst(at))
            write_terminator(out, at);
        else if (!LLVMIsAAllocaInst(at))
            spirv_write_instruction(out, at);
    }
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAPHINode(all.at[i]))
            finish_phi(out, all.at[i]);
    spirv_write(&out->code, OP_FUNCTION_END, "", 0);
}

/* ---- Entry points ---- */

static void write_entry_point(spirv_writer *out, uint32_t id, const fx_signature *signature)
{
    fx_buffer words = {0};
    spirv_add_word(&words, MODEL_KERNEL);
    spirv_add_word(&words, id);
    spirv_add_text(&words, signature->symbol);
    spirv_write(&out->names, OP_NAME, (char *)cc_allocated(words.failed ? NULL : words.data) + 4,
                words.size - 4);
    fx_buffer_append(&words, fx_buffer_text(&out->inputs), out->inputs.size);
    spirv_write_list(&out->entry_points, OP_ENTRY_POINT, &words);

    const size_t *local = signature->required_local;
    if (local[0] != 0)
        SPIRV_WRITE(&out->modes, OP_EXECUTION_MODE, id, MODE_LOCAL_SIZE, (uint32_t)local[0],
                    (uint32_t)local[1], (uint32_t)local[2]);
    if (fx_is_power_of_two(signature->required_sub_group) &&
        signature->required_sub_group <= WIDEST_SUB_GROUP) {
        out->capabilities[CAPABILITY_SUBGROUP_DISPATCH] = true;
        SPIRV_WRITE(&out->modes, OP_EXECUTION_MODE, id, MODE_SUBGROUP_SIZE,
                    (uint32_t)signature->required_sub_group);
    }
    if (out->must_not_contract)
        SPIRV_WRITE(&out->modes, OP_EXECUTION_MODE, id, MODE_CONTRACTION_OFF);
}

static void write_kernel(spirv_writer *out, LLVMValueRef kernel, const fx_signature *signature)
{
    ir_values all = spirv_instructions(kernel);
    out->instruction = all.at[0];
    out->must_not_contract = false;
    spirv_infer_storage(out, all);
    uint32_t id = write_head(out, kernel);
    write_body(out, all);
    write_entry_point(out, id, signature);
}

fx_buffer spirv_write_program(const cc_program *program, const LLVMValueRef *bodies)
{
    spirv_spaces spaces = {program->is_sycl ? STORAGE_GENERIC : STORAGE_FUNCTION,
                           STORAGE_UNIFORM_CONSTANT};
    for (;;) {
        spirv_writer out = {program->module, spaces, spaces, .last_id = 1, .extended_set = 1};
        for (size_t k = 0; k < program->kernel_count; k++)
            write_kernel(&out, bodies[k], &program->kernels[k]);
        fx_buffer module = spirv_finish_module(&out);
        if (out.needed.flat == spaces.flat && out.needed.constant == spaces.constant)
            return module;
        spaces = out.needed;
        fx_buffer_free(&module);
    }
}
