/* The words and sections of a module, and the table of what has been written. */
#include "target/spirv/writer.h"

#include "support/memory.h"

#include <string.h>

enum {
    MAGIC = 0x07230203,
    VERSION_1_2 = 0x10200,
    VERSION_1_3 = 0x10300,
    ADDRESSING_PHYSICAL64 = 2,
    MEMORY_MODEL_OPENCL = 2
};

typedef struct spirv_slot {
    const void *thing;
    uintptr_t aspect;
    spirv_value *record;
} slot;

void spirv_add_word(fx_buffer *words, uint32_t word)
{
    fx_buffer_append(words, &word, sizeof word);
}

void spirv_add_text(fx_buffer *words, const char *text)
{
    fx_buffer_append(words, text, strlen(text));
    fx_buffer_append(words, "\0\0\0", 4 - strlen(text) % 4);
}

static void start(fx_buffer *section, enum spirv_opcode opcode, size_t operand_bytes)
{
    spirv_add_word(section, (uint32_t)(operand_bytes / 4 + 1) << 16 | opcode);
}

void spirv_write(fx_buffer *section, enum spirv_opcode opcode, const void *operands, size_t bytes)
{
    start(section, opcode, bytes);
    fx_buffer_append(section, operands, bytes);
}

static const char *contents(const fx_buffer *words)
{
    return cc_allocated(words->failed ? NULL : (void *)fx_buffer_text(words));
}

void spirv_write_list(fx_buffer *section, enum spirv_opcode opcode, fx_buffer *operands)
{
    spirv_write(section, opcode, contents(operands), operands->size);
    fx_buffer_free(operands);
}

uint32_t spirv_compute(spirv_writer *out, enum spirv_opcode opcode, const void *words, size_t bytes)
{
    start(&out->code, opcode, bytes + 4);
    fx_buffer_append(&out->code, words, 4);
    spirv_add_word(&out->code, ++out->last_id);
    fx_buffer_append(&out->code, (const char *)words + 4, bytes - 4);
    return out->last_id;
}

static slot *find_slot(const spirv_writer *out, const void *thing, uintptr_t aspect)
{
    const uint64_t scramble = 0x9e3779b97f4a7c15;
    for (size_t at = ((uintptr_t)thing ^ aspect * scramble) * scramble >> 32;; at++) {
        slot *one = &out->slots[at % out->slot_count];
        if (!one->record || (one->thing == thing && one->aspect == aspect))
            return one;
    }
}

spirv_value *spirv_record(spirv_writer *out, const void *thing, uintptr_t aspect)
{
    if (2 * out->used_slots >= out->slot_count) {
        const slot *old = out->slots;
        size_t old_count = out->slot_count;
        out->slot_count = fx_max(4 * old_count, 256);
        out->slots = CC_NEW(out->slot_count, slot);
        for (size_t i = 0; i < old_count; i++)
            if (old[i].record)
                *find_slot(out, old[i].thing, old[i].aspect) = old[i];
    }
    slot *found = find_slot(out, thing, aspect);
    if (!found->record) {
        *found = (slot){thing, aspect, CC_NEW(1, spirv_value)};
        out->used_slots++;
    }
    return found->record;
}

/* Every driver takes version 1.2, but only 1.3 can exchange values within a sub-group. */
fx_buffer spirv_finish_module(spirv_writer *out)
{
    bool *has = out->capabilities;
    bool is_recent =
        has[CAPABILITY_GROUP_NON_UNIFORM_BALLOT] || has[CAPABILITY_GROUP_NON_UNIFORM_SHUFFLE];
    const uint32_t header[] = {MAGIC, is_recent ? VERSION_1_3 : VERSION_1_2, 0, out->last_id + 1,
                               0};
    fx_buffer module = {0}, import = {0};
    fx_buffer_append(&module, header, sizeof header);

    has[CAPABILITY_ADDRESSES] = has[CAPABILITY_KERNEL] = true;
    /* Only a library may be without kernels. */
    has[CAPABILITY_LINKAGE] = out->entry_points.size == 0;
    for (uint32_t capability = 0; capability < CAPABILITY_COUNT; capability++)
        if (has[capability])
            SPIRV_WRITE(&module, OP_CAPABILITY, capability);
    spirv_add_word(&import, out->extended_set);
    spirv_add_text(&import, "OpenCL.std");
    spirv_write_list(&module, OP_EXT_INST_IMPORT, &import);
    SPIRV_WRITE(&module, OP_MEMORY_MODEL, ADDRESSING_PHYSICAL64, MEMORY_MODEL_OPENCL);

    fx_buffer *sections[] = {&out->entry_points, &out->modes,        &out->names,
                             &out->decorations,  &out->declarations, &out->code};
    for (size_t i = 0; i < FX_COUNT(sections); i++) {
        fx_buffer_append(&module, contents(sections[i]), sections[i]->size);
        fx_buffer_free(sections[i]);
    }
    contents(&module);
    return module;
}
