#include "frontend/sycl/layouts.h"

#include "debug/debug.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

/* Operands. */
enum {
    TEMPLATE_PARAMETERS = 8,
    OF_VARIABLE_TEMPLATE = 7,
    TYPE_OF_PARAMETER = 1,
    VALUE_OF_PARAMETER = 2
};

static const char *name_of(LLVMValueRef node)
{
    return debug_text(node, DEBUG_NAME);
}

static const char *position_of(LLVMValueRef type)
{
    LLVMMetadataRef node = LLVMValueAsMetadata(type);
    return CC_FORMAT("%s:%u", debug_file_of(node), LLVMDITypeGetLine(node));
}

static bool is_lambda(LLVMValueRef type)
{
    return debug_tag(type) == DEBUG_CLASS && !debug_operand(type, DEBUG_NAME);
}

static bool is_floating(LLVMValueRef type)
{
    return debug_is_of_kind(type, LLVMDIBasicTypeMetadataKind) &&
           (strstr(name_of(type), "float") || strstr(name_of(type), "double"));
}

/* The lambdas among a template's arguments tell instances apart that have like names. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static void describe_arguments(LLVMValueRef parameters, cc_words *lines)
{
    ir_values all = debug_operands(parameters);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef type = debug_plain_type(debug_operand(all.at[i], TYPE_OF_PARAMETER));
        if (debug_tag(all.at[i]) == DEBUG_PARAMETER_PACK)
            describe_arguments(debug_operand(all.at[i], VALUE_OF_PARAMETER), lines);
        else if (is_lambda(type))
            cc_words_add(lines, CC_FORMAT("the lambda at %s", position_of(type)));
        else if (debug_is_of_kind(type, LLVMDICompositeTypeMetadataKind))
            describe_arguments(debug_operand(type, TEMPLATE_PARAMETERS), lines);
    }
}

/* The members of falx's own types may have other forms on the device, and are left out. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static void describe_members(LLVMValueRef type, const char *path, cc_words *lines)
{
    if (!debug_is_of_kind(type, LLVMDICompositeTypeMetadataKind))
        return;
    bool is_users = !debug_is_of_falx(position_of(type));
    ir_values members = debug_operands(debug_operand(type, DEBUG_ELEMENTS));
    for (size_t i = 0; i < members.count; i++) {
        LLVMValueRef member = members.at[i];
        if (debug_tag(member) != DEBUG_MEMBER && debug_tag(member) != DEBUG_INHERITANCE)
            continue;
        LLVMMetadataRef node = LLVMValueAsMetadata(member);
        LLVMValueRef own_type = debug_plain_type(debug_operand(member, DEBUG_BASE_TYPE));
        if (LLVMDITypeGetFlags(node) & LLVMDIFlagStaticMember)
            continue;
        const char *name = is_users ? name_of(member) : "";
        const char *inner = CC_FORMAT("%s%s%s", path, *path && *name ? "." : "", name);
        uint64_t bits = LLVMDITypeGetSizeInBits(node), offset = LLVMDITypeGetOffsetInBits(node);
        int unit = (bits | offset) % 8 ? 1 : 8;
        if (*name)
            cc_words_add(lines, CC_FORMAT("'%s', %s%ju %s at offset %ju", inner,
                                          is_floating(own_type) ? "floating-point, " : "",
                                          (uintmax_t)bits / unit, unit == 1 ? "bits" : "bytes",
                                          (uintmax_t)offset / unit));
        if (is_lambda(own_type) && *name)
            cc_words_add(lines, CC_FORMAT("the lambda at %s", position_of(own_type)));
        describe_members(own_type, inner, lines);
    }
}

static LLVMValueRef template_argument(LLVMValueRef parameters, size_t index)
{
    return debug_plain_type(debug_operand(debug_operand(parameters, index), TYPE_OF_PARAMETER));
}

/* The closure is one of runtime/commands/closure.hpp, whose first argument is the user's type. */
static sycl_layout describe_closure(LLVMValueRef closure, LLVMValueRef owner)
{
    LLVMValueRef kernel = template_argument(debug_operand(closure, TEMPLATE_PARAMETERS), 0);
    if (!kernel)
        cc_reject("there is no debug information on the closure of '%s'", ir_name(owner));
    sycl_layout layout = {position_of(kernel), is_lambda(kernel)};
    describe_members(closure, "", &layout.lines);
    describe_arguments(debug_operand(closure, TEMPLATE_PARAMETERS), &layout.lines);
    cc_words_add(&layout.lines,
                 CC_FORMAT("%ju bytes in all",
                           (uintmax_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(closure)) / 8));
    return layout;
}

static LLVMValueRef closure_of(LLVMValueRef kernel)
{
    LLVMValueRef closure = NULL;
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef callee = LLVMIsACallInst(all.at[i]) ? LLVMGetCalledValue(all.at[i]) : NULL;
        LLVMMetadataRef info = LLVMIsAFunction(callee) ? LLVMGetSubprogram(callee) : NULL;
        LLVMValueRef function = debug_node(info);
        if (strcmp(name_of(function), "operator()") == 0)
            closure = debug_operand(function, DEBUG_SCOPE);
    }
    return closure;
}

sycl_layout sycl_layout_on_device(LLVMValueRef kernel)
{
    return describe_closure(closure_of(kernel), kernel);
}

/* The path of the user's members that leads to the byte at `offset`. */
static const char *name_member_at(LLVMValueRef type, uint64_t offset)
{
    const char *path = "";
    while (debug_is_of_kind(type, LLVMDICompositeTypeMetadataKind)) {
        bool is_users = !debug_is_of_library(position_of(type));
        ir_values members = debug_operands(debug_operand(type, DEBUG_ELEMENTS));
        type = NULL;
        for (size_t i = 0; i < members.count && !type; i++) {
            LLVMValueRef member = members.at[i];
            if (debug_tag(member) != DEBUG_MEMBER && debug_tag(member) != DEBUG_INHERITANCE)
                continue;
            LLVMValueRef own_type = debug_plain_type(debug_operand(member, DEBUG_BASE_TYPE));
            uint64_t start = LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) / 8;
            uint64_t bits = LLVMDITypeGetSizeInBits(
                LLVMValueAsMetadata(debug_tag(member) == DEBUG_MEMBER ? member : own_type));
            /* An empty class takes a byte, which it may share. */
            if (offset < start || offset - start >= bits / 8 || bits <= 8)
                continue;
            const char *name = is_users ? name_of(member) : "";
            path = CC_FORMAT("%s%s%s", path, *path && *name ? "." : "", name);
            offset -= start;
            type = own_type;
        }
    }
    return path;
}

cc_words sycl_name_captures(LLVMValueRef kernel)
{
    cc_words names = {0};
    LLVMValueRef closure = closure_of(kernel);
    if (!debug_is_of_kind(closure, LLVMDICompositeTypeMetadataKind))
        return names;
    for (uint64_t at = 0; 8 * at < LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(closure));
         at += sizeof(void *))
        cc_words_add(&names, name_member_at(closure, at));
    return names;
}

sycl_layout sycl_layout_on_host(LLVMValueRef variable)
{
    LLVMValueRef info = debug_global_variable(variable);
    LLVMValueRef name = template_argument(debug_operand(info, OF_VARIABLE_TEMPLATE), 0);
    return describe_closure(template_argument(debug_operand(name, TEMPLATE_PARAMETERS), 1),
                            variable);
}
