/* What falx learns about kernels from PTX and from CUDA C. */
#include "checks.h"
#include "image/native/cuda_names.h"
#include "image/native/identify.h"
#include "image/native/ptx.h"

#include <string.h>

static const char ptx[] = "// .entry commented(.param .u32 a)\n"
                          ".version 8.0\n.target sm_90\n.file 1 \".entry.cu\"\n"
                          ".extern .entry declared(.param .u32 a);\n"
                          ".func helper(.param .b32 x) { ret; }\n"
                          ".visible .entry _ZN3ops5scaleEfPKfPfj5Shape(\n"
                          "  .param .f32 p0, .param .u64 .ptr .global .align 4 p1,\n"
                          "  .param .u64 p2, /* n */ .param .u32 p3, .param .align 8 .b8 p4[24]\n"
                          ") .maxntid 256, 1, 1 .reqntid 32, 2 { ret; }\n"
                          ".entry _Z4fillIiEvPT_(.param .u64 p0) { ret; }\n"
                          ".entry _Z4fillIfEvPT_(.param .u64 p0) { ret; }\n"
                          ".entry bare { ret; }\n";

static fx_arena arena;

static fx_signature *describe(const char *source)
{
    fx_image image = {0};
    assert_int_equal(fx_image_identify(ptx, strlen(ptx)), FX_IMAGE_PTX);
    OK(fx_ptx_describe(&arena, ptx, strlen(ptx), &image));
    OK(fx_cuda_demangle_kernels(&arena, &image));
    OK(fx_cuda_name_params(&arena, source, &image));
    assert_int_equal(image.kernel_count, 4);
    return image.kernels;
}

TEST(ptx_gives_sizes_and_some_types)
{
    const fx_signature *kernels = describe("");
    const fx_param *params = kernels[0].params;
    assert_string_equal(kernels[0].name, "ops::scale");
    assert_string_equal(kernels[1].name, "_Z4fillIiEvPT_");
    assert_string_equal(kernels[2].name, "_Z4fillIfEvPT_");
    assert_int_equal(kernels[3].param_count, 0);
    assert_memory_equal(kernels[0].required_local, ((size_t[]){32, 2, 1}), 3 * sizeof(size_t));
    assert_int_equal(kernels[0].param_count, 5);
    assert_int_equal(params[0].info.scalar, FALX_SCALAR_F32);
    assert_int_equal(params[1].info.kind, FALX_PARAM_POINTER);
    assert_true(params[2].info.kind == FALX_PARAM_UNKNOWN && params[2].never_float);
    assert_true(params[4].info.kind == FALX_PARAM_VALUE && params[4].info.bytes == 24);
}

static falx_status describe_entry(const char *entry, const fx_signature **kernel)
{
    fx_image image = {0};
    falx_status status = fx_ptx_describe(&arena, entry, strlen(entry), &image);
    *kernel = image.kernels;
    return status;
}

TEST(sizes_are_read_in_every_base_or_not_at_all)
{
    const fx_signature *kernel;
    OK(describe_entry(".entry k(.param .b8 a[0x1A], .param .b16 b[010U], .param .f32 c[0b110],"
                      ".param .u32 .ptr .shared d) .reqntid 0X40, 02, 3U {}",
                      &kernel));
    const size_t sizes[] = {26, 16, 24, 4};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        assert_int_equal(kernel->params[i].info.bytes, sizes[i]);
        assert_int_equal(kernel->params[i].info.scalar, FALX_SCALAR_UNKNOWN);
    }
    /* An address of 32 bits has no room for a pointer. */
    assert_true(kernel->params[3].info.kind == FALX_PARAM_UNKNOWN && kernel->params[3].never_float);
    assert_memory_equal(kernel->required_local, ((size_t[]){64, 2, 3}), 3 * sizeof(size_t));

    OK(describe_entry(".entry k .reqntid 32, N {}", &kernel));
    assert_memory_equal(kernel->required_local, ((size_t[]){0, 0, 0}), 3 * sizeof(size_t));
    FAILS(describe_entry(".entry k(.param .b8 a[4 * 4]) {}", &kernel), FALX_ERROR_INVALID,
          "parameter 0");
}

TEST(truncated_ptx_is_an_error_or_has_fewer_kernels)
{
    for (size_t size = 0; size < strlen(ptx); size++) {
        fx_image image = {0};
        falx_status status = fx_ptx_describe(&arena, ptx, size, &image);
        if (status != FALX_OK)
            FAILS(status, FALX_ERROR_INVALID, "truncated");
        ASSERT_ORDERED(image.kernel_count, 4);
    }
}

TEST(the_source_gives_names_and_types)
{
    const fx_param *params =
        describe(
            "namespace ops {\n__global__ void scale(float, const float *, float *, uint, Shape);\n"
            "// __global__ void scale(int wrong) {}\n"
            "__global__ void __launch_bounds__(2 * (128)) scale(const float a,\n"
            "  float const *__restrict__ x, float *const y, unsigned int, Shape shape) {}\n}")[0]
            .params;
    assert_string_equal(params[0].info.name, "a");
    assert_string_equal(params[1].info.type, "const float*");
    assert_true(params[1].info.read_only && !params[2].info.read_only);
    assert_true(params[2].info.kind == FALX_PARAM_POINTER &&
                params[2].info.scalar == FALX_SCALAR_F32);
    assert_true(!*params[3].info.name && params[3].info.scalar == FALX_SCALAR_U32);
    assert_string_equal(params[4].info.type, "Shape");
}

TEST(a_doubtful_declaration_is_not_believed)
{
    static const char *const sources[] = {
        "__global__ void scale(double a, float *x, float *y, int n, Shape s) {}",
        "__global__ void scale(int a, float *x, float *y, int n, Shape s) {}",
        "__global__ void scale(float a, float *x, float *y, long n, Shape s) {}",
        "__global__ void scale(float a, float *x, float *y, int n) {}",
        "__global__ void scale(float a, float *x, float *y, int n, Shape s, int more) {}",
        "__global__ void scale(float a, PARAMS(x, y), int n, Shape s) {}",
        ("#if A\n__global__ void scale(float a, float *x, float *y, int n, Shape s) {}\n#else\n"
         "__global__ void scale(float a, int *x, int *y, int n, Shape s) {}\n#endif"),
        "__global__ void scale(float a, float *x",
    };
    for (size_t i = 0; i < COUNT(sources); i++)
        assert_string_equal(describe(sources[i])[0].params[0].info.name, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_gives_sizes_and_some_types),
        cmocka_unit_test(sizes_are_read_in_every_base_or_not_at_all),
        cmocka_unit_test(truncated_ptx_is_an_error_or_has_fewer_kernels),
        cmocka_unit_test(the_source_gives_names_and_types),
        cmocka_unit_test(a_doubtful_declaration_is_not_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
