#include "image/native/amdgpu.h"

#include "base/support/error.h"
#include "image/native/elf_file.h"
#include "image/native/msgpack.h"

#include <elf.h>
#include <string.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

enum {
    METADATA_NOTE = 32
};

static bool starts_with(fx_token text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.text, prefix, strlen(prefix)) == 0;
}

static falx_status damaged(void)
{
    return FX_INVALID("the AMD code object is truncated or damaged; copy or build it again");
}

/* "gfx90a" of "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"; empty for another kind of target. */
static fx_token architecture_in(fx_token target)
{
    const char *start = memmem(target.text, target.length, "-gfx", strlen("-gfx"));
    if (!start)
        return (fx_token){"", 0};
    size_t rest = target.length - (size_t)(++start - target.text);
    const char *features = memchr(start, ':', rest);
    return (fx_token){start, features ? (size_t)(features - start) : rest};
}

/* The magic and a count, and then each entry's offset, size and name. All numbers have 64 bits. */
static falx_status unbundle(fx_token bundle, const char *architecture, fx_token *object)
{
    uint64_t count, entry[3];
    size_t at = strlen(BUNDLE_MAGIC) + sizeof count;
    if (bundle.length < at)
        return damaged();
    memcpy(&count, bundle.text + strlen(BUNDLE_MAGIC), sizeof count);
    object->length = 0;
    for (; count > 0; count--) {
        if (bundle.length - at < sizeof entry)
            return damaged();
        memcpy(entry, bundle.text + at, sizeof entry);
        at += sizeof entry;
        if (entry[0] > bundle.length || entry[1] > bundle.length - entry[0] ||
            entry[2] > bundle.length - at)
            return damaged();
        fx_token target = architecture_in((fx_token){bundle.text + at, entry[2]});
        at += entry[2];
        if (target.length == 0)
            continue;
        FX_TRY(fx_elf_check(bundle.text + entry[0], entry[1]));
        if (object->length == 0 || fx_token_is(target, architecture))
            *object = (fx_token){bundle.text + entry[0], entry[1]};
    }
    return object->length ? FALX_OK : FX_INVALID("the offload bundle has no code for an AMD GPU");
}

static bool find_in_notes(const char *notes, size_t size, fx_msgpack *metadata)
{
    for (size_t at = 0; at <= size && size - at >= sizeof(Elf64_Nhdr);) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note, contents = name + fx_align_up(note.n_namesz, 4);
        if (contents > size || note.n_descsz > size - contents)
            return false;
        if (note.n_type == METADATA_NOTE &&
            starts_with((fx_token){notes + name, note.n_namesz}, "AMDGPU")) {
            const uint8_t *start = (const uint8_t *)notes + contents;
            *metadata = (fx_msgpack){start, start + note.n_descsz};
            return true;
        }
        at = contents + fx_align_up(note.n_descsz, 4);
    }
    return false;
}

static falx_status find_metadata(fx_token object, fx_msgpack *metadata)
{
    Elf64_Ehdr header;
    FX_TRY(fx_elf_check(object.text, object.length));
    memcpy(&header, object.text, sizeof header);
    if (header.e_type != ET_DYN)
        return FX_INVALID("the AMD code object is not linked; link it with `ld.lld -shared`");
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, object.text + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_NOTE &&
            find_in_notes(object.text + segment.p_offset, segment.p_filesz, metadata))
            return FALX_OK;
    }
    return FX_INVALID("the AMD code object does not describe its kernels; build it for code object "
                      "version 3 or later");
}

/* Gives the argument's kind. */
static fx_token read_argument(fx_arena *arena, fx_msgpack *in, fx_param *param)
{
    fx_token kind = {"", 0};
    *param = fx_param_of_size(0);
    for (size_t left = fx_msgpack_map(in); left > 0; left--) {
        fx_token key = fx_msgpack_text(in), name;
        if (fx_token_is(key, ".value_kind")) {
            kind = fx_msgpack_text(in);
        } else if (fx_token_is(key, ".size")) {
            param->info.bytes = fx_msgpack_number(in);
        } else if (fx_token_is(key, ".name")) {
            name = fx_msgpack_text(in);
            param->info.name = fx_arena_copy(arena, name.text, name.length);
        } else {
            fx_msgpack_skip(in);
        }
    }
    return kind;
}

/* Sets `unusable` to the kind of an argument that HIP cannot be given. */
static falx_status read_arguments(fx_arena *arena, fx_msgpack *in, fx_signature *kernel,
                                  fx_token *unusable)
{
    size_t count = fx_msgpack_array(in);
    kernel->params = fx_arena_array(arena, count, sizeof *kernel->params);
    kernel->param_count = 0;
    for (; count > 0 && kernel->params; count--) {
        fx_param *param = &kernel->params[kernel->param_count];
        fx_token kind = read_argument(arena, in, param);
        if (!param->info.name)
            break;
        if (starts_with(kind, "hidden_"))
            continue;
        kernel->param_count++;
        if (fx_token_is(kind, "global_buffer") && param->info.bytes == sizeof(void *))
            param->info.kind = FALX_PARAM_POINTER;
        else if (!fx_token_is(kind, "by_value"))
            *unusable = kind;
    }
    return count == 0 ? FALX_OK : FX_NO_MEMORY("a kernel's parameters");
}

static falx_status read_kernel(fx_arena *arena, fx_msgpack *in, fx_signature *kernel)
{
    fx_token name = {"", 0}, unusable = {"", 0};
    for (size_t left = fx_msgpack_map(in); left > 0; left--) {
        fx_token key = fx_msgpack_text(in);
        if (fx_token_is(key, ".name")) {
            name = fx_msgpack_text(in);
        } else if (fx_token_is(key, ".args")) {
            FX_TRY(read_arguments(arena, in, kernel, &unusable));
        } else if (fx_token_is(key, ".reqd_workgroup_size")) {
            in->failed |= fx_msgpack_array(in) != 3;
            for (size_t d = 0; d < 3; d++)
                kernel->required_local[d] = fx_max(fx_msgpack_number(in), 1);
        } else {
            fx_msgpack_skip(in);
        }
    }
    kernel->name = kernel->symbol = fx_arena_copy(arena, name.text, name.length);
    if (!kernel->name)
        return FX_NO_MEMORY("a kernel's name");
    /* HIP ignores the size of a `local` argument, so that several overlap. */
    if (unusable.length > 0 && !in->failed)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "kernel '%s' has a parameter of the kind %.*s, which HIP cannot pass; build "
                       "OpenCL C with falx-cc",
                       kernel->name, (int)unusable.length, unusable.text);
    return FALX_OK;
}

static falx_status read_kernels(fx_arena *arena, fx_msgpack *in, fx_image *image)
{
    image->kernel_count = fx_msgpack_array(in);
    image->kernels = fx_arena_array(arena, image->kernel_count, sizeof *image->kernels);
    if (!image->kernels)
        return FX_NO_MEMORY("a program's kernels");
    for (size_t i = 0; i < image->kernel_count && !in->failed; i++)
        FX_TRY(read_kernel(arena, in, &image->kernels[i]));
    return FALX_OK;
}

bool fx_amdgpu_recognise(const void *bytes, size_t size)
{
    fx_token text = {bytes, size};
    return starts_with(text, BUNDLE_MAGIC) || starts_with(text, COMPRESSED_MAGIC) ||
           fx_elf_machine(bytes, size) == EM_AMDGPU;
}

falx_status fx_amdgpu_describe(fx_arena *arena, const char *architecture, fx_image *image)
{
    fx_token object = {image->code, image->code_size};
    fx_msgpack in;
    if (starts_with(object, COMPRESSED_MAGIC))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "the offload bundle is compressed; build it with --no-offload-compress");
    if (starts_with(object, BUNDLE_MAGIC))
        FX_TRY(unbundle(object, architecture, &object));
    FX_TRY(find_metadata(object, &in));
    image->kernels = NULL;
    for (size_t left = fx_msgpack_map(&in); left > 0; left--) {
        fx_token key = fx_msgpack_text(&in), target;
        if (fx_token_is(key, "amdhsa.kernels")) {
            FX_TRY(read_kernels(arena, &in, image));
        } else if (fx_token_is(key, "amdhsa.target")) {
            target = architecture_in(fx_msgpack_text(&in));
            if (!(image->target = fx_arena_copy(arena, target.text, target.length)))
                return FX_NO_MEMORY("a program");
        } else {
            fx_msgpack_skip(&in);
        }
    }
    return in.failed || !image->kernels ? damaged() : FALX_OK;
}
