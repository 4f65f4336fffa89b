#include "core/program/program.h"

#include "base/support/switches.h"
#include "base/system/file.h"
#include "core/program/cache.h"
#include "image/bundle/bundle.h"
#include "image/cpu_features.h"
#include "image/native/identify.h"

#include <stdlib.h>
#include <string.h>

falx_status fx_kernel_open(falx_kernel *kernel)
{
    falx_program *program = kernel->program;
    const fx_signature *signature = kernel->signature;
    const falx_device_info *device = &program->device->info;
    fx_function_limits limits = {0};
    if (kernel->is_open)
        return FALX_OK;
    FX_TRY(program->device_context->backend->function_open(program->module, signature,
                                                           &kernel->function, &limits));
    if (limits.local_bytes > device->local_mem_size)
        return FX_FAIL(
            FALX_ERROR_BUILD, "kernel '%s' declares %zu bytes of local memory, but %s has %zu",
            signature->name, limits.local_bytes, device->selector, (size_t)device->local_mem_size);

    const falx_param_info **params =
        fx_arena_array(&program->arena, signature->param_count, sizeof(void *));
    if (!params)
        return FX_NO_MEMORY("a kernel's parameters");
    for (size_t i = 0; i < signature->param_count; i++)
        params[i] = &signature->params[i].info;
    if (signature->largest_group != 0)
        limits.max_group_size = fx_min(limits.max_group_size, signature->largest_group);
    FX_TRY(fx_kernel_plan_timing(kernel));
    kernel->checks = limits.checks;
    kernel->is_open = true;
    kernel->info = (falx_kernel_info){
        .name = signature->name,
        .max_work_group_size = limits.max_group_size,
        .param_count = signature->param_count,
        .params = params,
        .local_mem_size = limits.local_bytes,
        .required_sub_group_size = signature->required_sub_group,
        .sub_group_size = signature->required_sub_group ? signature->required_sub_group
                          : limits.sub_group_size       ? limits.sub_group_size
                                                        : device->default_sub_group_size};
    memcpy(kernel->info.required_local, signature->required_local,
           sizeof signature->required_local);
    return FALX_OK;
}

/* These read a program's symbols from its file, perf even after it has ended. Both set a variable
 * for the programs that they start. */
static bool has_profiler(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return getenv("PERF_BUILDID_DIR") || (preloaded && strstr(preloaded, "vgpreload")) ||
           fx_switch_is_on("FALX_KEEP_CODE");
}

static falx_status open_image(falx_program *program, fx_image *image)
{
    fx_device_context *device_context = program->device_context;
    fx_module *module;
    program->is_ptx = image->kind == FX_IMAGE_PTX;
    image->spares_registers = program->spares_registers;
    image->has_checks = program->has_checks;
    if (image->kind == FX_IMAGE_OF_HOST && has_profiler())
        image->path = fx_cache_keep_code(&program->arena, image->code, image->code_size);
    FX_TRY(device_context->backend->module_open(device_context->native, &program->arena, image,
                                                &module));
    program->module = module;
    if (image->log)
        program->log = image->log;
    program->kernels = fx_arena_array(&program->arena, image->kernel_count, sizeof(falx_kernel));
    if (!program->kernels)
        return FX_NO_MEMORY("a program's kernels");
    for (; program->kernel_count < image->kernel_count; program->kernel_count++) {
        fx_signature *signature = &image->kernels[program->kernel_count];
        falx_kernel *kernel = &program->kernels[program->kernel_count];
        *kernel = (falx_kernel){{.name = signature->name}, program, signature};
        FX_TRY(fx_signature_lay_out(signature));
        if (program->has_checks)
            signature->arg_bytes =
                fx_align_up(signature->arg_bytes, sizeof(uint64_t)) + sizeof(fx_check_args);
        if (program->context)
            FX_TRY(fx_kernel_open(kernel));
    }
    return FALX_OK;
}

static const fx_image *find_module(const fx_bundle *bundle)
{
    for (size_t i = 0; i < bundle->image_count; i++)
        if (bundle->images[i].kind == FX_IMAGE_MODULE)
            return &bundle->images[i];
    return NULL;
}

static falx_status choose_image(const falx_device *device, const fx_bundle *bundle, bool is_sycl,
                                fx_image **best)
{
    fx_buffer reasons = {0};
    int best_rank = 0;
    *best = NULL;
    for (size_t i = 0; i < bundle->image_count; i++) {
        int rank;
        if (bundle->images[i].kind == FX_IMAGE_MODULE)
            continue;
        if (device->backend->image_rank(device->desc, &bundle->images[i], &rank) != FALX_OK) {
            fx_buffer_format(&reasons, " ('%s': %s)", bundle->images[i].target, falx_last_error());
        } else if (!*best || rank > best_rank) {
            *best = &bundle->images[i];
            best_rank = rank;
        }
    }
    if (!*best)
        fx_set_error(is_sycl ? "the SYCL program has no code for %s%s; build it with `falx-c++ "
                               "-fsycl-targets=%s`"
                             : "the bundle has no target that runs on %s%s; build it with `falx-cc "
                               "--target %s` on this machine",
                     device->info.selector, fx_buffer_text(&reasons),
                     fx_target_of(device, is_sycl));
    fx_buffer_free(&reasons);
    return *best ? FALX_OK : FALX_ERROR_FEATURE_NOT_SUPPORTED;
}

/* For checks, or a device that was not foreseen. The last error says why the bundle's images do not
 * serve. */
static falx_status compile_module(falx_program *program, const fx_image *module,
                                  fx_buffer *compiled, fx_image **image)
{
    const char *why = fx_arena_format(&program->arena, "%s", falx_last_error());
    falx_status status = fx_compile_module(module, program, compiled);
    if (status == FALX_ERROR_NOT_FOUND && why)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "%s, or install falx-cc", why);
    FX_TRY(status);
    fx_bundle bundle;
    FX_TRY(fx_bundle_read(&program->arena, compiled->data, compiled->size, &bundle));
    return choose_image(program->device, &bundle, !program->context, image);
}

static falx_status load_bundle(falx_program *program, const void *bytes, size_t size, bool is_fresh)
{
    fx_bundle bundle;
    fx_image *image;
    fx_buffer compiled = {0};
    fx_message saved;
    FX_TRY(fx_bundle_read(&program->arena, bytes, size, &bundle));
    fx_error_save(&saved);
    falx_status status =
        program->has_checks && !is_fresh
            ? FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                      "FALX_CHECK compiles kernels again, from their source or from a bundle of "
                      "`falx-cc -g`; unset it")
            : choose_image(program->device, &bundle, !program->context && find_module(&bundle),
                           &image);
    if (status != FALX_OK && find_module(&bundle))
        status = compile_module(program, find_module(&bundle), &compiled, &image);
    fx_error_restore(&saved, status);
    if (status == FALX_OK)
        status = open_image(program, image);
    fx_buffer_free(&compiled);
    return status;
}

static falx_status load_native(falx_program *program, const void *bytes, size_t size)
{
    static const struct {
        const char *name, *device;
    } natives[] = {
        [FX_IMAGE_PTX] = {"PTX", "a cuda device"},
        [FX_IMAGE_CUBIN] = {"a cubin", "a cuda device"},
        [FX_IMAGE_SPIRV] = {"SPIR-V", "a level_zero device, or an opencl one that takes it"},
        [FX_IMAGE_AMDGPU] = {"an AMD code object", "a hip device"},
    };
    const falx_device *device = program->device;
    fx_image image = {.kind = fx_image_identify(bytes, size), .target = "", .code_size = size};
    int rank;
    if (image.kind == FX_IMAGE_UNKNOWN)
        return FX_INVALID("the image of %zu bytes is not a falx bundle, PTX, a cubin, an AMD code "
                          "object or SPIR-V; a source file's name must end in .cl, .cu or .hip",
                          size);
    if (device->backend->image_rank(device->desc, &image, &rank) != FALX_OK)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "%s does not run on %s: %s; choose %s",
                       natives[image.kind].name, device->info.selector, falx_last_error(),
                       natives[image.kind].device);
    /* Drivers want it aligned, and text ended by a NUL. */
    fx_arena temporary = {0};
    image.code = fx_arena_copy(&temporary, bytes, size);
    falx_status status = image.code ? open_image(program, &image) : FX_NO_MEMORY("a program");
    fx_arena_free(&temporary);
    return status;
}

static falx_status load(falx_program *program, const void *bytes, size_t size)
{
    if (size > FX_MAX_IMAGE_BYTES)
        return FX_INVALID("the image is larger than the limit of %zu MiB",
                          FX_MAX_IMAGE_BYTES / FX_MIB);
    return fx_bundle_recognise(bytes, size) ? load_bundle(program, bytes, size, false)
                                            : load_native(program, bytes, size);
}

static falx_status build_with_falx_cc(falx_program *program, const fx_source *source)
{
    fx_buffer bundle = {0}, log = {0};
    falx_status status = fx_compile_opencl(source, program, &bundle, &log);
    if (status == FALX_OK) {
        program->log = fx_arena_copy(&program->arena, fx_buffer_text(&log), log.size);
        status = program->log && !log.failed ? load_bundle(program, bundle.data, bundle.size, true)
                                             : FX_NO_MEMORY("a program");
    }
    fx_buffer_free(&bundle);
    fx_buffer_free(&log);
    return status;
}

static falx_status build(falx_program *program, falx_language language, const fx_source *source)
{
    const falx_device *device = program->device;
    bool is_own = device->backend->compile && device->backend->own_language == language;
    if (!is_own && language == FALX_LANGUAGE_OPENCL_C)
        return build_with_falx_cc(program, source);
    if (!is_own)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s source runs only on a %s device, not on %s; OpenCL C runs everywhere",
                       language == FALX_LANGUAGE_CUDA ? "CUDA" : "HIP",
                       language == FALX_LANGUAGE_CUDA ? "cuda" : "hip", device->info.selector);
    fx_image image;
    FX_TRY(device->backend->compile(device->desc, source, &program->arena, &image));
    return open_image(program, &image);
}

static bool language_of(const char *path, falx_language *language)
{
    static const char *const extensions[] = {[FALX_LANGUAGE_OPENCL_C] = ".cl",
                                             [FALX_LANGUAGE_CUDA] = ".cu",
                                             [FALX_LANGUAGE_HIP] = ".hip"};
    for (size_t i = 0; i < FX_COUNT(extensions); i++) {
        *language = (falx_language)i;
        if (fx_path_has_extension(path, extensions[i]))
            return true;
    }
    return false;
}

static falx_status open_file(falx_program *program, const char *path, const char *options,
                             fx_buffer *contents)
{
    falx_language language;
    if (language_of(path, &language)) {
        FX_TRY(fx_file_read(path, FX_MAX_SOURCE_BYTES, contents));
        if (strlen(contents->data) != contents->size)
            return FX_INVALID("'%s' has NUL bytes, so it is not source text; save it as UTF-8",
                              path);
        falx_status built = build(program, language, &(fx_source){contents->data, options, path});
        /* Not every driver's compiler names the file. */
        if (built == FALX_ERROR_BUILD && !strstr(falx_last_error(), path))
            fx_set_error("%s: %s", path, falx_last_error());
        return built;
    }
    FX_TRY(fx_file_read(path, FX_MAX_IMAGE_BYTES, contents));
    if (options[strspn(options, " \t\r\n")])
        return FX_INVALID("'%s' is not source, so the build options '%s' would have no effect",
                          path, options);
    falx_status status = load(program, contents->data, contents->size);
    return status == FALX_OK ? FALX_OK : FX_FAIL(status, "%s: %s", path, falx_last_error());
}

static falx_status create(falx_context *context, fx_device_context *device_context,
                          falx_program **program)
{
    bool has_checks = fx_checks_are_on();
    if (has_checks && !device_context->backend->runs_on_host)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "FALX_CHECK is set, but kernels on %s cannot be checked; choose native_cpu",
                       device_context->device->info.selector);
    *program = malloc(sizeof **program);
    if (!*program)
        return FX_NO_MEMORY("a program");
    **program = (falx_program){.refs = 1,
                               .context = context,
                               .device = device_context->device,
                               .device_context = device_context,
                               .has_checks = has_checks};
    falx_context_retain(context);
    return FALX_OK;
}

static falx_status begin(falx_context *context, falx_device *device, falx_program **program)
{
    fx_device_context *device_context;
    FX_TRY(fx_context_open(&context, device, &device_context));
    return create(context, device_context, program);
}

static void destroy(falx_program *program)
{
    if (program->module)
        program->device_context->backend->module_close(program->module);
    fx_arena_free(&program->arena);
    falx_context_release(program->context);
    free(program);
}

static falx_status finish(falx_status status, falx_program *made, falx_program **program)
{
    if (status == FALX_OK)
        *program = made;
    else
        destroy(made);
    return status;
}

falx_status falx_program_build(falx_context *context, falx_device *device, falx_language language,
                               const char *source, const char *options, falx_program **program)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(source);
    FX_REQUIRE(program);
    if ((unsigned)language > FALX_LANGUAGE_HIP)
        return FX_INVALID("%s: %d is not a falx_language", __func__, (int)language);
    if (strnlen(source, FX_MAX_SOURCE_BYTES + 1) > FX_MAX_SOURCE_BYTES)
        return FX_INVALID("the source is larger than the limit of %zu MiB",
                          FX_MAX_SOURCE_BYTES / FX_MIB);
    falx_program *made;
    FX_TRY(begin(context, device, &made));
    return finish(build(made, language, &(fx_source){source, options ? options : "", NULL}), made,
                  program);
}

falx_status falx_program_load(falx_context *context, falx_device *device, const void *image,
                              size_t size, falx_program **program)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(image);
    FX_REQUIRE(program);
    falx_program *made;
    FX_TRY(begin(context, device, &made));
    return finish(load(made, image, size), made, program);
}

falx_status fx_program_load_embedded(fx_device_context *device_context, const void *bytes,
                                     size_t size, bool spares_registers, falx_program **program)
{
    falx_program *made;
    FX_TRY(create(NULL, device_context, &made));
    made->embedded_bytes = bytes;
    made->embedded_size = size;
    made->spares_registers = spares_registers;
    return finish(load(made, bytes, size), made, program);
}

falx_status falx_program_open(falx_context *context, falx_device *device, const char *path,
                              const char *options, falx_program **program)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(path);
    FX_REQUIRE(program);
    falx_program *made;
    FX_TRY(begin(context, device, &made));
    fx_buffer contents = {0};
    falx_status status = open_file(made, path, options ? options : "", &contents);
    fx_buffer_free(&contents);
    return finish(status, made, program);
}

const char *falx_program_build_log(const falx_program *program)
{
    return program && program->log ? program->log : "";
}

void falx_program_retain(falx_program *program)
{
    if (program)
        fx_refs_add(&program->refs);
}

void falx_program_release(falx_program *program)
{
    if (program && !fx_forked && fx_refs_drop(&program->refs))
        destroy(program);
}
