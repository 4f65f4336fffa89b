/* Compiles CUDA C with NVRTC, which is opened at its first use. */
#include "backend/cuda/cuda_backend.h"

#include "base/data/buffer.h"
#include "base/data/words.h"
#include "base/system/dynlib.h"
#include "base/threads/lock.h"
#include "image/native/cuda_names.h"
#include "image/native/ptx.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct nvrtc_library {
#define MEMBER(required, name, parameters) nvrtcResult(*name) parameters;
    FX_NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
} nvrtc_library;

static nvrtc_library nvrtc;

static const char *toolkit_folder(void)
{
    const char *folder = secure_getenv("CUDA_HOME");
    if (!folder || !*folder)
        folder = secure_getenv("CUDA_PATH");
    return folder && *folder ? folder : "/usr/local/cuda";
}

/* The NVRTC of the driver's own major version comes first, as the driver can load its code. */
static falx_status bind_nvrtc(int driver_major)
{
    static const fx_symbol symbols[] = {
#define SYMBOL(required, name, parameters) {#name, offsetof(nvrtc_library, name), required},
        FX_NVRTC_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    char matching[32], in_toolkit[PATH_MAX], any_in_toolkit[PATH_MAX];
    snprintf(matching, sizeof matching, "libnvrtc.so.%d", driver_major);
    snprintf(in_toolkit, sizeof in_toolkit, "%s/lib64/%s", toolkit_folder(), matching);
    snprintf(any_in_toolkit, sizeof any_in_toolkit, "%s/lib64/libnvrtc.so", toolkit_folder());
    const char *const names[] = {matching,      in_toolkit,     "libnvrtc.so.12",
                                 "libnvrtc.so", any_in_toolkit, "libnvrtc.so.11.2",
                                 NULL};
    void *library;
    if (fx_dynlib_open(names, &library) != FALX_OK)
        return FX_FAIL(FALX_ERROR_NOT_FOUND,
                       "CUDA C needs NVRTC, but %s; set CUDA_HOME to a CUDA toolkit, or load PTX",
                       falx_last_error());
    return fx_dynlib_bind(library, "libnvrtc", symbols, FX_COUNT(symbols), &nvrtc);
}

static falx_status open_nvrtc(const fx_device_desc *device)
{
    static fx_mutex lock = FX_MUTEX(LEAF); /* guards the opening of `nvrtc` */
    static bool is_open;
    int major = (int)strtol(device->info.driver_version + strlen("CUDA "), NULL, 10);
    fx_lock(&lock);
    falx_status status = is_open ? FALX_OK : bind_nvrtc(major);
    is_open = status == FALX_OK;
    fx_unlock(&lock);
    return status;
}

static falx_status check(nvrtcResult result, const char *call)
{
    if (result == FX_NVRTC_SUCCESS)
        return FALX_OK;
    if (result == FX_NVRTC_ERROR_OUT_OF_MEMORY)
        return FX_NO_MEMORY("NVRTC");
    return FX_FAIL(FALX_ERROR_DRIVER, "%s failed with error %d", call, result);
}

#define NVRTC(function, ...) check(nvrtc.function(__VA_ARGS__), #function)

/* Machine code if this NVRTC knows the GPU, which spares the driver PTX that may be too new for
 * it. Otherwise PTX for the newest GPU before it. */
static falx_status choose_architecture(fx_arena *arena, const fx_device_desc *device,
                                       const char **option)
{
    int wanted = (int)strtol(device->info.architecture + strlen("sm_"), NULL, 10);
    int count, best = 0;
    FX_TRY(NVRTC(nvrtcGetNumSupportedArchs, &count));
    int *supported = fx_arena_array(arena, (size_t)count, sizeof *supported);
    if (!supported)
        return FX_NO_MEMORY("build options");
    FX_TRY(NVRTC(nvrtcGetSupportedArchs, supported));
    for (int i = 0; i < count; i++)
        if (supported[i] <= wanted && supported[i] > best)
            best = supported[i];
    if (best == 0)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "this NVRTC no longer supports %s; set CUDA_HOME to an older toolkit",
                       device->info.architecture);
    *option = fx_arena_format(arena, "-arch=%s_%d", best == wanted ? "sm" : "compute", best);
    return FALX_OK;
}

static falx_status list_options(fx_arena *arena, const fx_device_desc *device,
                                const fx_source *source, const char ***list, size_t *count)
{
    FX_TRY(fx_split_words(arena, source->options, 3, list, count));
    const char **options = *list;
    bool has_architecture = false;
    for (size_t i = 0; i < *count; i++)
        has_architecture |= strncmp(options[i], "-arch", strlen("-arch")) == 0 ||
                            strncmp(options[i], "--gpu-arch", strlen("--gpu-arch")) == 0;
    if (!has_architecture)
        FX_TRY(choose_architecture(arena, device, &options[(*count)++]));
    /* The toolkit's headers; from CUDA 13 on, its C++ libraries have a folder of their own. */
    options[(*count)++] = fx_arena_format(arena, "-I%s/include", toolkit_folder());
    options[(*count)++] = fx_arena_format(arena, "-I%s/include/cccl", toolkit_folder());
    for (size_t i = 0; i < *count; i++)
        if (!options[i])
            return FX_NO_MEMORY("build options");
    return FALX_OK;
}

typedef nvrtcResult get_size(nvrtcProgram program, size_t *size);
typedef nvrtcResult get_bytes(nvrtcProgram program, char *bytes);

static falx_status fetch(nvrtcProgram program, get_size *size_of, get_bytes *read, fx_arena *arena,
                         char **bytes, size_t *size)
{
    FX_TRY(check(size_of(program, size), "reading NVRTC's output"));
    *bytes = fx_arena_array(arena, *size + 1, 1);
    if (!*bytes)
        return FX_NO_MEMORY("NVRTC's output");
    return *size > 0 ? check(read(program, *bytes), "reading NVRTC's output") : FALX_OK;
}

/* Then the PTX alone would not give the same machine code. */
static bool steers_assembler(const char **options, size_t count)
{
    static const char *const prefixes[] = {"maxrregcount", "Xptxas", "ptxas-options", "G",
                                           "device-debug", "Ofc",    "Ofast-compile"};
    for (size_t i = 0; i < count; i++) {
        const char *name = options[i] + strspn(options[i], "-");
        for (size_t k = 0; name > options[i] && k < FX_COUNT(prefixes); k++)
            if (strncmp(name, prefixes[k], strlen(prefixes[k])) == 0)
                return true;
    }
    return false;
}

static falx_status compile(nvrtcProgram program, const char **options, size_t option_count,
                           fx_arena *arena, fx_image *image)
{
    char *log, *ptx, *cubin;
    size_t log_size, ptx_size, cubin_size;
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, (int)option_count, options);
    FX_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, arena, &log,
                 &log_size));
    fx_buffer_trim_end(&(fx_buffer){.data = log, .size = strlen(log)});
    if (result != FX_NVRTC_SUCCESS)
        return FX_FAIL(FALX_ERROR_BUILD, "%s", *log ? log : "NVRTC failed without a log");
    FX_TRY(fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, arena, &ptx, &ptx_size));
    FX_TRY(
        fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, arena, &cubin, &cubin_size));
    *image = cubin_size > 0 ? (fx_image){FX_IMAGE_CUBIN, "", .code = cubin, .code_size = cubin_size}
                            : (fx_image){FX_IMAGE_PTX, "", .code = ptx, .code_size = strlen(ptx)};
    image->log = log;
    image->ptx = steers_assembler(options, option_count) ? NULL : ptx;
    return fx_ptx_describe(arena, ptx, strlen(ptx), image);
}

falx_status fx_cuda_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                            fx_image *image)
{
    const char **options;
    size_t option_count;
    nvrtcProgram program;
    FX_TRY(open_nvrtc(device));
    FX_TRY(list_options(arena, device, source, &options, &option_count));
    static const char byte_order_mark[] = "\357\273\277";
    size_t skipped = strncmp(source->text, byte_order_mark, 3) == 0 ? 3 : 0;
    /* NVRTC looks for included files beside the program's name. */
    FX_TRY(NVRTC(nvrtcCreateProgram, &program, source->text + skipped,
                 source->path ? source->path : "<source>", 0, NULL, NULL));
    falx_status status = compile(program, options, option_count, arena, image);
    nvrtc.nvrtcDestroyProgram(&program);
    FX_TRY(status);
    FX_TRY(fx_cuda_demangle_kernels(arena, image));
    return fx_cuda_name_params(arena, source->text, image);
}
