/* Compiles HIP source with hipRTC, which is opened at its first use. */
#include "backend/hip/hip_backend.h"

#include "base/data/buffer.h"
#include "base/data/words.h"
#include "base/system/dynlib.h"
#include "image/native/amdgpu.h"
#include "image/native/cuda_names.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct hiprtc_library {
    FX_HIPRTC_FUNCTIONS(FX_HIP_MEMBER)
} hiprtc_library;

/* ROCm 5 has it inside the runtime, and later releases beside it. */
static falx_status open_hiprtc(hiprtc_library *rtc)
{
    static const fx_symbol symbols[] = {
#define SYMBOL(required, result, name, parameters)                                                 \
    {#name, offsetof(hiprtc_library, name), required},
        FX_HIPRTC_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    char folder[PATH_MAX] = "", matching[32], beside[PATH_MAX + sizeof matching];
    void *library = fx_hip.library;
    dlinfo(library, RTLD_DI_ORIGIN, folder);
    snprintf(matching, sizeof matching, "libhiprtc.so.%d", fx_hip.major);
    snprintf(beside, sizeof beside, "%s/%s", folder, matching);
    const char *const names[] = {beside, matching, "libhiprtc.so", NULL};
    if (!dlsym(library, symbols[0].name) && fx_dynlib_open(names, &library) != FALX_OK)
        return FX_FAIL(FALX_ERROR_NOT_FOUND,
                       "HIP source needs hipRTC, but %s; install it, or load a code object",
                       falx_last_error());
    return fx_dynlib_bind(library, "libhiprtc", symbols, FX_COUNT(symbols), rtc);
}

static falx_status check(hiprtcResult result)
{
    if (result == FX_HIPRTC_ERROR_OUT_OF_MEMORY)
        return FX_NO_MEMORY("hipRTC");
    return result == FX_HIPRTC_SUCCESS
               ? FALX_OK
               : FX_FAIL(FALX_ERROR_DRIVER, "hipRTC failed with error %d", result);
}

static falx_status list_options(fx_arena *arena, const fx_native_context *context,
                                const fx_source *source, const char ***options, size_t *count)
{
    FX_TRY(fx_split_words(arena, source->options, 2, options, count));
    bool has_architecture = false;
    for (size_t i = 0; i < *count; i++)
        has_architecture |= strstr((*options)[i], "-arch") && strstr((*options)[i], "gfx");
    /* Every release takes this spelling. */
    if (!has_architecture && !((*options)[(*count)++] = fx_arena_format(
                                   arena, "--gpu-architecture=%s", context->target)))
        return FX_NO_MEMORY("build options");
    /* hipRTC compiles a copy in a folder of its own. */
    const char *slash = source->path ? strrchr(source->path, '/') : NULL;
    if (source->path &&
        !((*options)[(*count)++] =
              slash ? fx_arena_format(arena, "-I%.*s/", (int)(slash - source->path), source->path)
                    : "-I."))
        return FX_NO_MEMORY("build options");
    return FALX_OK;
}

typedef hiprtcResult get_size(hiprtcProgram program, size_t *size);
typedef hiprtcResult get_bytes(hiprtcProgram program, char *bytes);

static falx_status fetch(hiprtcProgram program, get_size *size_of, get_bytes *read, fx_arena *arena,
                         char **bytes, size_t *size)
{
    FX_TRY(check(size_of(program, size)));
    if (!(*bytes = fx_arena_array(arena, *size + 1, 1)))
        return FX_NO_MEMORY("hipRTC's output");
    return *size > 0 ? check(read(program, *bytes)) : FALX_OK;
}

/* Gives the code, or fails with the log. */
static falx_status take_output(const hiprtc_library *rtc, hiprtcProgram program, bool compiled,
                               fx_arena *arena, fx_image *image)
{
    char *log, *code;
    size_t size;
    FX_TRY(
        fetch(program, rtc->hiprtcGetProgramLogSize, rtc->hiprtcGetProgramLog, arena, &log, &size));
    fx_buffer_trim_end(&(fx_buffer){.data = log, .size = strlen(log)});
    if (!compiled)
        return FX_FAIL(FALX_ERROR_BUILD, "%s", *log ? log : "hipRTC failed without a log");
    FX_TRY(fetch(program, rtc->hiprtcGetCodeSize, rtc->hiprtcGetCode, arena, &code, &size));
    *image = (fx_image){FX_IMAGE_AMDGPU, "", .code = code, .code_size = size, .log = log};
    return FALX_OK;
}

falx_status fx_hip_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                           fx_image *image)
{
    hiprtc_library rtc;
    hiprtcProgram program;
    const char **options;
    size_t count;
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = open_hiprtc(&rtc);
    fx_error_restore(&saved, status);
    FX_TRY(status);
    FX_TRY(list_options(arena, device->native, source, &options, &count));
    const char *slash = source->path ? strrchr(source->path, '/') : NULL;
    const char *name = slash ? slash + 1 : source->path ? source->path : "source.hip";
    FX_TRY(check(rtc.hiprtcCreateProgram(&program, source->text, name, 0, NULL, NULL)));
    bool compiled = rtc.hiprtcCompileProgram(program, (int)count, options) == FX_HIPRTC_SUCCESS;
    status = take_output(&rtc, program, compiled, arena, image);
    rtc.hiprtcDestroyProgram(&program);
    FX_TRY(status);
    FX_TRY(fx_amdgpu_describe(arena, device->info.architecture, image));
    FX_TRY(fx_cuda_demangle_kernels(arena, image));
    return fx_cuda_name_params(arena, source->text, image);
}
