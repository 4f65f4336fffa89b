/* The arrays and places that a finding can name. */
#include "check/checker.h"

#include "debug/debug.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

static uint32_t add_text(checker *in, const char *text)
{
    fx_buffer_append(&in->texts, text, strlen(text) + 1);
    return (uint32_t)(in->texts.size - strlen(text) - 1);
}

static LLVMValueRef add_entry(checker *in, fx_buffer *list, uint32_t kind, const char *text)
{
    fx_buffer_append(list, &(fx_check_entry){kind, add_text(in, text)}, sizeof(fx_check_entry));
    return ir_int(ir_i64, list->size / sizeof(fx_check_entry) - 1);
}

LLVMValueRef check_add_array(checker *in, fx_array_kind kind, const char *name)
{
    return add_entry(in, &in->arrays, kind, name);
}

LLVMValueRef check_add_site(checker *in, fx_site_kind kind, LLVMValueRef instruction)
{
    const char *place = NULL;
    for (LLVMMetadataRef at = debug_location_near(instruction); at;
         at = LLVMDILocationGetInlinedAt(at))
        place = CC_FORMAT("%s%s%s:%u", place ? place : "", place ? ", called from " : "",
                          debug_file_of(LLVMDILocationGetScope(at)), LLVMDILocationGetLine(at));
    return add_entry(in, &in->sites, kind, place ? place : cc_source_name);
}

size_t check_site_count(const checker *in)
{
    return in->sites.size / sizeof(fx_check_entry);
}

void check_write_table(checker *in)
{
    fx_buffer bytes = {0};
    uint32_t texts_at = (uint32_t)(sizeof *in->table + in->arrays.size + in->sites.size);
    in->table->name = texts_at + add_text(in, in->signature->name);
    in->table->array_count = (uint32_t)(in->arrays.size / sizeof(fx_check_entry));
    fx_buffer_append(&bytes, in->table, sizeof *in->table);
    fx_buffer_append(&bytes, in->arrays.data, in->arrays.size);
    fx_buffer_append(&bytes, in->sites.data, in->sites.size);
    fx_buffer_append(&bytes, in->texts.data, in->texts.size);
    bool has_failed = bytes.failed || in->arrays.failed || in->sites.failed || in->texts.failed;
    fx_check_table *table = cc_allocated(has_failed ? NULL : bytes.data);
    for (size_t i = 0; i < table->array_count + check_site_count(in); i++)
        table->entries[i].text += texts_at;

    LLVMValueRef contents = LLVMConstStringInContext2(ir_context, bytes.data, bytes.size, true);
    LLVMValueRef variable =
        LLVMAddGlobal(LLVMGetGlobalParent(in->body), LLVMTypeOf(contents),
                      CC_FORMAT(FX_CHECK_TABLE_PREFIX "%s", in->signature->name));
    LLVMSetInitializer(variable, contents);
    LLVMSetGlobalConstant(variable, true);
    LLVMSetAlignment(variable, sizeof(uint32_t));
}
