/* Keeps the lines of the user's code, and makes them valid again for a code generator. */
#include "debug/debug.h"

#include "ir/names.h"
#include "support/memory.h"

#include <string.h>

enum {
    LINKAGE_NAME = 3,
    /* The C interface does not name this kind of unit. */
    DIRECTIVES_ONLY = 3
};

static void drop_lines(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        LLVMInstructionSetDebugLoc(all.at[i], NULL);
}

/* clang has a kernel of OpenCL C call a function that holds its code. */
static void show_as_kernel(LLVMValueRef function, LLVMValueRef subprogram)
{
    const char *name = cc_name_in_source(function);
    LLVMReplaceMDNodeOperandWith(subprogram, DEBUG_NAME,
                                 LLVMMDStringInContext2(ir_context, name, strlen(name)));
    LLVMReplaceMDNodeOperandWith(subprogram, LINKAGE_NAME, NULL);
}

static void detach(LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram)
        return;
    bool is_entry_point =
        cc_is_kernel_body(function) || LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
    if (is_entry_point || debug_is_of_library(debug_file_of(subprogram)))
        drop_lines(function);
    else if (strstr(ir_name(function), CC_KERNEL_CODE))
        show_as_kernel(function, debug_node(subprogram));
    LLVMGlobalEraseMetadata(function, ir_metadata_kind("dbg"));
}

bool debug_begin(LLVMModuleRef module, cc_debugging wanted)
{
    if (!wanted.keeps_lines && !wanted.checks)
        return false;
    if (!wanted.keeps_variables)
        ir_run_passes(module, NULL, "strip-nonlinetable-debuginfo");
    ir_run_own_pass(module, detach);
    if (wanted.keeps_variables)
        debug_pin_variables(module);
    return true;
}

typedef struct describer {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef file; /* the unit's; NULL until a line has been seen */
    LLVMDWARFEmissionKind kind;
} describer;

static LLVMMetadataRef add_subprogram(describer *with, LLVMValueRef function, LLVMMetadataRef file)
{
    if (!with->file)
        LLVMDIBuilderCreateCompileUnit(with->builder, LLVMDWARFSourceLanguageC_plus_plus_14,
                                       with->file = file, "falx-cc", strlen("falx-cc"), false, "",
                                       0, 0, "", 0, with->kind, 0, false, false, "", 0, "", 0);
    const char *name = ir_name(function);
    LLVMMetadataRef subprogram = LLVMDIBuilderCreateFunction(
        with->builder, with->file, name, strlen(name), "", 0, with->file, 0,
        LLVMDIBuilderCreateSubroutineType(with->builder, with->file, NULL, 0, LLVMDIFlagZero),
        false, true, 0, LLVMDIFlagArtificial, false);
    LLVMSetSubprogram(function, subprogram);
    return subprogram;
}

static LLVMMetadataRef file_at(LLVMMetadataRef location)
{
    return LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
}

static LLVMMetadataRef find_any_location(LLVMValueRef function)
{
    LLVMMetadataRef location = NULL;
    for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(function); at && !location;
         at = LLVMGetNextBasicBlock(at))
        location = debug_location_near(LLVMGetFirstInstruction(at));
    return location;
}

/* Only inlining can put a function's locations and variables into another's subprogram. So its code
 * moves out, to be called from that. */
static void call_own_code(LLVMValueRef function, LLVMMetadataRef subprogram)
{
    LLVMValueRef code = ir_move_code(function, "");
    ir_mark_for_inlining(code);
    LLVMValueRef *args = CC_NEW(LLVMCountParams(function) + 1, LLVMValueRef);
    LLVMGetParams(function, args);
    ir_start_block(function);
    LLVMSetCurrentDebugLocation2(
        ir_builder, LLVMDIBuilderCreateDebugLocation(ir_context, 0, 0, subprogram, NULL));
    LLVMValueRef result = ir_call(code, args, LLVMCountParams(function));
    LLVMBuildRet(ir_builder, LLVMTypeOf(result) == ir_void ? NULL : result);
}

/* A call of a function with a subprogram must have a location. */
static void fill_gaps(LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    ir_values all = subprogram ? ir_instructions(function) : (ir_values){0};
    for (size_t i = 0; i < all.count; i++)
        if (!LLVMInstructionGetDebugLoc(all.at[i]) && ir_calls_body(all.at[i]))
            LLVMInstructionSetDebugLoc(
                all.at[i], LLVMDIBuilderCreateDebugLocation(ir_context, 0, 0, subprogram, NULL));
}

void debug_finish(LLVMModuleRef module)
{
    ir_values functions = ir_functions(module), for_later = {0};
    LLVMMetadataRef location = NULL;
    for (size_t i = 0; i < functions.count && !location; i++)
        location = find_any_location(functions.at[i]);
    if (!location)
        return;
    describer with = {LLVMCreateDIBuilder(module), .kind = LLVMDWARFEmissionFull};
    for (size_t i = 0; i < functions.count; i++) {
        LLVMValueRef function = functions.at[i];
        if (ir_find_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline"))
            ir_values_add(&for_later, function);
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        call_own_code(function, add_subprogram(&with, function, file_at(location)));
    }
    LLVMDIBuilderFinalize(with.builder);
    ir_run_passes(module, NULL, "always-inline");
    ir_run_own_pass(module, fill_gaps);
    for (size_t i = 0; i < for_later.count; i++)
        ir_add_attribute(for_later.at[i], LLVMAttributeFunctionIndex, "alwaysinline");
}

static void restore_lines(describer *with, LLVMValueRef function, ir_values locations)
{
    LLVMMetadataRef subprogram = NULL;
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMMetadataRef old = locations.at[i] ? LLVMValueAsMetadata(locations.at[i]) : NULL;
        if (!old || LLVMDILocationGetLine(old) == 0)
            continue;
        if (!subprogram)
            subprogram = add_subprogram(with, function, file_at(old));
        LLVMMetadataRef scope =
            LLVMDIBuilderCreateLexicalBlockFile(with->builder, subprogram, file_at(old), 0);
        LLVMInstructionSetDebugLoc(
            all.at[i], LLVMDIBuilderCreateDebugLocation(ir_context, LLVMDILocationGetLine(old),
                                                        LLVMDILocationGetColumn(old), scope, NULL));
    }
    fill_gaps(function);
}

void debug_finish_as_lines(LLVMModuleRef module)
{
    ir_values functions = ir_functions(module), *locations = CC_NEW(functions.count, ir_values);
    for (size_t f = 0; f < functions.count; f++) {
        locations[f] = ir_instructions(functions.at[f]);
        for (size_t i = 0; i < locations[f].count; i++)
            locations[f].at[i] = debug_node(LLVMInstructionGetDebugLoc(locations[f].at[i]));
    }
    LLVMStripModuleDebugInfo(module);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    describer with = {LLVMCreateDIBuilder(module), .kind = (LLVMDWARFEmissionKind)DIRECTIVES_ONLY};
    for (size_t f = 0; f < functions.count; f++)
        restore_lines(&with, functions.at[f], locations[f]);
    if (with.file)
        LLVMDIBuilderFinalize(with.builder);
}
