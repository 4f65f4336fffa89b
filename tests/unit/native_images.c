/* What SPIR-V modules and AMD code objects say about their kernels, against what falx-cc learnt of
 * the same kernels from clang. */
#include "base/support/tuning.h"
#include "base/system/file.h"
#include "checks.h"
#include "image/bundle/bundle.h"
#include "image/native/amdgpu.h"
#include "image/native/elf_file.h"
#include "image/native/identify.h"
#include "image/native/spirv.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static fx_arena arena;
static fx_buffer bytes;
static fx_bundle bundle;

static const fx_image *bundled(fx_image_kind kind)
{
    const fx_image *image = bundle.images;
    while (image->kind != kind)
        image++;
    return image;
}

static falx_status describe(fx_arena *into, fx_image *image)
{
    return image->kind == FX_IMAGE_SPIRV ? fx_spirv_describe(into, image)
                                         : fx_amdgpu_describe(into, "gfx942", image);
}

static const fx_signature *namesake(const fx_image *image, const fx_signature *of)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        if (strcmp(image->kernels[i].name, of->name) == 0)
            return &image->kernels[i];
    fail_at(__FILE__, __LINE__, "'%s' is missing", of->name);
}

static fx_image read_bare(fx_image_kind kind)
{
    const fx_image *known = bundled(kind);
    fx_image image = {kind, "", .code = known->code, .code_size = known->code_size};
    assert_int_equal(fx_image_identify(image.code, image.code_size), kind);
    OK(describe(&arena, &image));
    assert_int_equal(image.kernel_count, known->kernel_count);
    return image;
}

TEST(spirv_gives_sizes_kinds_and_shapes)
{
    fx_image image = read_bare(FX_IMAGE_SPIRV);
    for (size_t k = 0; k < image.kernel_count; k++) {
        const fx_signature *got = &image.kernels[k],
                           *known = namesake(bundled(FX_IMAGE_SPIRV), got);
        assert_int_equal(got->param_count, known->param_count);
        assert_memory_equal(got->required_local, known->required_local, sizeof got->required_local);
        for (size_t i = 0; i < got->param_count; i++) {
            const falx_param_info *param = &got->params[i].info, *expected = &known->params[i].info;
            bool is_integer = expected->kind == FALX_PARAM_VALUE && expected->lanes == 1 &&
                              expected->scalar != FALX_SCALAR_UNKNOWN &&
                              !fx_scalar_is_float(expected->scalar);
            assert_int_equal(param->bytes, expected->bytes);
            assert_int_equal(param->kind, is_integer ? FALX_PARAM_UNKNOWN : expected->kind);
            assert_true(param->scalar == FALX_SCALAR_UNKNOWN || param->scalar == expected->scalar);
        }
    }
}

TEST(a_code_object_has_the_calling_convention)
{
    fx_image image = read_bare(FX_IMAGE_AMDGPU);
    assert_string_equal(image.target, "gfx942");
    for (size_t k = 0; k < image.kernel_count; k++) {
        const fx_signature *got = &image.kernels[k],
                           *known = namesake(bundled(FX_IMAGE_AMDGPU), got);
        assert_int_equal(got->param_count, known->param_count + 1);
        for (size_t i = 0; i < known->param_count; i++) {
            const falx_param_info *param = &got->params[i].info, *expected = &known->params[i].info;
            assert_int_equal(param->bytes,
                             expected->kind == FALX_PARAM_LOCAL ? 4 : expected->bytes);
            assert_int_equal(param->kind == FALX_PARAM_POINTER,
                             expected->kind == FALX_PARAM_POINTER);
        }
    }
}

/* Each copy has exactly its size, so that the sanitised build sees a read past the end. */
TEST(damaged_images_are_refused_or_stay_in_bounds)
{
    uint64_t seed = 11;
    for (int round = 0; round < 4000; round++) {
        const fx_image *whole = bundled(round % 2 ? FX_IMAGE_SPIRV : FX_IMAGE_AMDGPU);
        bool is_cut = round % 8 < 2;
        size_t size =
            is_cut ? 1 + random_below(&seed, (uint32_t)whole->code_size - 1) : whole->code_size;
        char *code = malloc(size);
        if (!code)
            fail_at(__FILE__, __LINE__, "out of memory");
        memcpy(code, whole->code, size);
        /* The descriptions come first in both. */
        for (int i = 0; i < 3 && !is_cut; i++)
            code[random_below(&seed, 12000)] = (char)random_below(&seed, 256);
        fx_arena temporary = {0};
        fx_image image = {whole->kind, "", .code = code, .code_size = size};
        falx_status status = describe(&temporary, &image);
        /* SPIR-V that ends before its first declaration is a module without kernels. */
        if (is_cut && status == FALX_OK)
            assert_true(whole->kind == FX_IMAGE_SPIRV);
        assert_true(status == FALX_OK || status == FALX_ERROR_INVALID ||
                    status == FALX_ERROR_FEATURE_NOT_SUPPORTED);
        fx_arena_free(&temporary);
        free(code);
    }
}

/* Checks a code object whose header, first section and section of names have been replaced. */
static falx_status check_with(Elf64_Ehdr header, Elf64_Shdr first, Elf64_Shdr names)
{
    const fx_image *whole = bundled(FX_IMAGE_AMDGPU);
    char *code = fx_arena_copy(&arena, whole->code, whole->code_size);
    Elf64_Ehdr *own = (Elf64_Ehdr *)code;
    memcpy(code + own->e_shoff, &first, sizeof first);
    memcpy(code + own->e_shoff + own->e_shstrndx * sizeof names, &names, sizeof names);
    *own = header;
    return fx_elf_check(code, whole->code_size);
}

TEST(nothing_in_an_elf_files_tables_leads_a_loader_out_of_it)
{
    const char *code = bundled(FX_IMAGE_AMDGPU)->code;
    Elf64_Ehdr header, wrong[4];
    Elf64_Shdr first = {0}, names;
    memcpy(&header, code, sizeof header);
    memcpy(&names, code + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    OK(check_with(header, first, names));
    for (size_t i = 0; i < COUNT(wrong); i++)
        wrong[i] = header;
    wrong[0].e_phentsize = wrong[1].e_shentsize = 60000;
    wrong[2].e_shstrndx = header.e_shnum;
    for (size_t i = 0; i < 3; i++)
        FAILS(check_with(wrong[i], first, names), FALX_ERROR_INVALID, "damaged");

    Elf64_Shdr unended = names, misnamed = names;
    unended.sh_size--;
    misnamed.sh_name = (Elf64_Word)names.sh_size;
    FAILS(check_with(header, first, unended), FALX_ERROR_INVALID, "damaged");
    FAILS(check_with(header, first, misnamed), FALX_ERROR_INVALID, "damaged");

    /* As in a file with more sections than the header can count. */
    wrong[3].e_shnum = 0;
    wrong[3].e_shstrndx = SHN_XINDEX;
    first = (Elf64_Shdr){.sh_size = header.e_shnum, .sh_link = header.e_shstrndx};
    OK(check_with(wrong[3], first, names));
    first.sh_size++;
    FAILS(check_with(wrong[3], first, names), FALX_ERROR_INVALID, "damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spirv_gives_sizes_kinds_and_shapes),
        cmocka_unit_test(a_code_object_has_the_calling_convention),
        cmocka_unit_test(damaged_images_are_refused_or_stay_in_bounds),
        cmocka_unit_test(nothing_in_an_elf_files_tables_leads_a_loader_out_of_it),
    };
    OK(fx_file_read(beside_program("kernels.falx"), FX_MAX_IMAGE_BYTES, &bytes));
    OK(fx_bundle_read(&arena, bytes.data, bytes.size, &bundle));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
