/* LLVM's C interface reaches most of debug information only as operands, by their numbers. */
#include "frontend/sycl/layouts.h"

#include "frontend/sycl/sycl.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
    SCOPE = 1,
    NAME = 2,
    BASE_TYPE = 5,
    ELEMENTS = 6,
    TEMPLATE_PARAMETERS = 8,
    OF_VARIABLE_TEMPLATE = 7,
    TYPE_OF_PARAMETER = 1,
    VALUE_OF_PARAMETER = 2
};

/* DWARF's tags. */
enum {
    ARRAY = 0x01,
    CLASS = 0x02,
    MEMBER = 0x0d,
    TYPEDEF = 0x16,
    INHERITANCE = 0x1c,
    CONST = 0x26,
    VOLATILE = 0x35,
    PARAMETER_PACK = 0x4107
};

static ir_values operands_of(LLVMValueRef node)
{
    size_t count = node && LLVMIsAMDNode(node) ? LLVMGetMDNodeNumOperands(node) : 0;
    ir_values operands = {CC_NEW(count + 1, LLVMValueRef), count};
    if (count > 0)
        LLVMGetMDNodeOperands(node, operands.at);
    return operands;
}

static LLVMValueRef operand(LLVMValueRef node, size_t index)
{
    ir_values operands = operands_of(node);
    return index < operands.count ? operands.at[index] : NULL;
}

static unsigned tag_of(LLVMValueRef node)
{
    return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

static bool is_of_kind(LLVMValueRef node, LLVMMetadataKind kind)
{
    return node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == kind;
}

static const char *name_of(LLVMValueRef node)
{
    unsigned length = 0;
    const char *name = operand(node, NAME) ? LLVMGetMDString(operand(node, NAME), &length) : "";
    return CC_FORMAT("%.*s", (int)length, name);
}

static const char *position_of(LLVMValueRef type)
{
    unsigned length = 0;
    LLVMMetadataRef node = LLVMValueAsMetadata(type), file = LLVMDIScopeGetFile(node);
    const char *path = file ? LLVMDIFileGetFilename(file, &length) : "";
    return CC_FORMAT("%.*s:%u", (int)length, path, LLVMDITypeGetLine(node));
}

static bool is_lambda(LLVMValueRef type)
{
    return tag_of(type) == CLASS && !operand(type, NAME);
}

/* Of an array, that of its elements. */
static LLVMValueRef plain_type(LLVMValueRef type)
{
    for (unsigned tag;
         (tag = tag_of(type)) == TYPEDEF || tag == CONST || tag == VOLATILE || tag == ARRAY;)
        type = operand(type, BASE_TYPE);
    return type;
}

static bool is_floating(LLVMValueRef type)
{
    return is_of_kind(type, LLVMDIBasicTypeMetadataKind) &&
           (strstr(name_of(type), "float") || strstr(name_of(type), "double"));
}

/* The lambdas among a template's arguments tell instances apart that have like names. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static void describe_arguments(LLVMValueRef parameters, cc_words *lines)
{
    ir_values all = operands_of(parameters);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef type = plain_type(operand(all.at[i], TYPE_OF_PARAMETER));
        if (tag_of(all.at[i]) == PARAMETER_PACK)
            describe_arguments(operand(all.at[i], VALUE_OF_PARAMETER), lines);
        else if (is_lambda(type))
            cc_words_add(lines, CC_FORMAT("the lambda at %s", position_of(type)));
        else if (is_of_kind(type, LLVMDICompositeTypeMetadataKind))
            describe_arguments(operand(type, TEMPLATE_PARAMETERS), lines);
    }
}

/* The members of falx's own types may have other forms on the device, and are left out. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static void describe_members(LLVMValueRef type, const char *path, cc_words *lines)
{
    if (!is_of_kind(type, LLVMDICompositeTypeMetadataKind))
        return;
    bool is_users = !sycl_is_of_falx(position_of(type));
    ir_values members = operands_of(operand(type, ELEMENTS));
    for (size_t i = 0; i < members.count; i++) {
        LLVMValueRef member = members.at[i];
        if (tag_of(member) != MEMBER && tag_of(member) != INHERITANCE)
            continue;
        LLVMMetadataRef node = LLVMValueAsMetadata(member);
        LLVMValueRef own_type = plain_type(operand(member, BASE_TYPE));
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
    return plain_type(operand(operand(parameters, index), TYPE_OF_PARAMETER));
}

/* The closure is one of runtime/commands/closure.hpp, whose first argument is the user's type. */
static sycl_layout describe_closure(LLVMValueRef closure, LLVMValueRef owner)
{
    LLVMValueRef kernel = template_argument(operand(closure, TEMPLATE_PARAMETERS), 0);
    if (!kernel)
        cc_reject("there is no debug information on the closure of '%s'", ir_name(owner));
    sycl_layout layout = {position_of(kernel), is_lambda(kernel)};
    describe_members(closure, "", &layout.lines);
    describe_arguments(operand(closure, TEMPLATE_PARAMETERS), &layout.lines);
    cc_words_add(&layout.lines,
                 CC_FORMAT("%ju bytes in all",
                           (uintmax_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(closure)) / 8));
    return layout;
}

sycl_layout sycl_layout_on_device(LLVMValueRef kernel)
{
    LLVMValueRef closure = NULL;
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef callee = LLVMIsACallInst(all.at[i]) ? LLVMGetCalledValue(all.at[i]) : NULL;
        LLVMMetadataRef info = LLVMIsAFunction(callee) ? LLVMGetSubprogram(callee) : NULL;
        LLVMValueRef function = info ? LLVMMetadataAsValue(ir_context, info) : NULL;
        if (strcmp(name_of(function), "operator()") == 0)
            closure = operand(function, SCOPE);
    }
    return describe_closure(closure, kernel);
}

sycl_layout sycl_layout_on_host(LLVMValueRef variable)
{
    LLVMValueRef info = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == ir_metadata_kind("dbg"))
            info = LLVMMetadataAsValue(ir_context,
                                       LLVMDIGlobalVariableExpressionGetVariable(
                                           LLVMValueMetadataEntriesGetMetadata(entries, i)));
    LLVMDisposeValueMetadataEntries(entries);
    LLVMValueRef name = template_argument(operand(info, OF_VARIABLE_TEMPLATE), 0);
    return describe_closure(template_argument(operand(name, TEMPLATE_PARAMETERS), 1), variable);
}
