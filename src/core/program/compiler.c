/* Finds falx-cc and runs it, unless the cache has its result. */
#include "base/support/library.h"
#include "base/support/log.h"
#include "base/system/inputs.h"
#include "base/system/process.h"
#include "core/program/cache.h"
#include "core/program/program.h"
#include "image/bundle/bundle.h"
#include "image/cpu_features.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define COMPILER "falx-cc"
#define NEEDS_OF_COMPILER "clang-22 and lld-22"
#define OTHER_WAYS "falx's archive or the wheel falx-compiler, which have their own LLVM"
/* When a library is missing or cannot be mapped. */
#define EXIT_OF_LOADER 127

/* Beside the file that holds falx, as in a statically linked tool, or where an installation or the
 * wheel falx-compiler has it. Otherwise the bare name, for PATH. NULL only when out of memory. */
static const char *find_near_library(fx_arena *arena)
{
    static const char *const folders[] = {
#ifdef FX_OTHER_BINDIR
        FX_OTHER_BINDIR,
#endif
        FX_BINDIR_FROM_LIBDIR, "."};
    const char *found = COMPILER;
    char *library = fx_library_path();
    for (size_t i = 0; library && i < FX_COUNT(folders); i++) {
        const char *path =
            fx_arena_format(arena, "%.*s/%s/" COMPILER, (int)(strrchr(library, '/') - library),
                            library, folders[i]);
        if (!path || access(path, X_OK) == 0) {
            found = path;
            break;
        }
    }
    free(library);
    return found;
}

/* Adds to the last error. The compiler inherits the limits, and maps several hundred MiB. */
static falx_status blame_memory_limit(falx_status status)
{
    static const struct {
        int resource;
        char option;
    } limits[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}};
    for (size_t i = 0; i < FX_COUNT(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            fx_set_error("%s\n`ulimit -%c` limits its memory to %zu MiB; raise that, or load a "
                         "bundle that was built elsewhere",
                         falx_last_error(), limits[i].option, (size_t)limit.rlim_cur / FX_MIB);
    }
    return status;
}

/* The bundle decides, as the exit status is lost if this process ignores SIGCHLD. */
static falx_status judge(const char *compiler, const fx_process_result *result)
{
    const char *log = fx_buffer_text(&result->log);
    if (result->signal != 0)
        return blame_memory_limit(
            FX_FAIL(FALX_ERROR_BUILD, "%s was ended by signal %d (%s)%s%s%s", compiler,
                    result->signal, strsignal(result->signal),
                    result->signal == SIGKILL ? ", as happens when a job runs out of memory" : "",
                    *log ? "\n" : "", log));
    if (result->exit_status == 0 && fx_bundle_recognise(result->output.data, result->output.size))
        return FALX_OK;
    /* The loader's messages are never translated. */
    if (result->exit_status == EXIT_OF_LOADER && strstr(log, "No such file"))
        return FX_FAIL(
            FALX_ERROR_BUILD,
            "%s\n" COMPILER " cannot start; install " NEEDS_OF_COMPILER ", or " OTHER_WAYS, log);
    if (result->exit_status == EXIT_OF_LOADER)
        return blame_memory_limit(FX_FAIL(FALX_ERROR_BUILD, "%s\n" COMPILER " cannot start", log));
    if (*log)
        return FX_FAIL(FALX_ERROR_BUILD, "%s", log);
    return blame_memory_limit(FX_FAIL(FALX_ERROR_BUILD,
                                      "%s gave no bundle and no message (exit status %d)", compiler,
                                      result->exit_status));
}

/* OpenCL C, or a SYCL module. */
typedef struct request {
    fx_source source;
    size_t size; /* of its text */
    bool is_module, has_checks;
} request;

const char *fx_target_of(const falx_device *device, bool is_module)
{
    const char *target = device->desc->compile_target;
    return is_module && strcmp(target, "opencl") == 0 ? "spirv" : target;
}

static falx_status run(const char *compiler, const request *job, const char *target,
                       fx_buffer *bundle, fx_buffer *log)
{
    const fx_source *source = &job->source;
    const char *input = source->path ? source->path : "-";
    char features[sizeof "--cpu-features=" + 2 * sizeof(uint64_t)];
    snprintf(features, sizeof features, "--cpu-features=%" PRIx64, fx_cpu_features_of_host());
    const char *const argv[] = {compiler,
                                features,
                                job->has_checks ? "--checks=on" : "--checks=off",
                                "--target",
                                target,
                                "-o",
                                "-",
                                "--list-inputs",
                                "--options",
                                source->options,
                                job->is_module ? "--module" : "--",
                                input,
                                NULL};
    fx_log("running %s for the target %s on '%s'", compiler, target, input);
    fx_process_result result;
    falx_status status = fx_process_run(argv, source->text, source->path ? 0 : job->size, &result);
    if (status == FALX_OK)
        status = judge(compiler, &result);
    if (status == FALX_OK) {
        *bundle = result.output;
        *log = result.log;
        result.output = result.log = (fx_buffer){0};
    }
    fx_process_result_free(&result);
    return status;
}

/* Adds the program that a bare name would start. */
static void add_compiler(fx_arena *arena, const char *compiler, fx_buffer *key)
{
    const char *listed = strchr(compiler, '/') ? NULL : getenv("PATH");
    char *folders = listed ? fx_arena_copy(arena, listed, strlen(listed)) : NULL;
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = fx_arena_format(arena, "%s/%s", *folder ? folder : ".", compiler);
        if (path && access(path, X_OK) == 0) {
            compiler = path;
            break;
        }
    }
    fx_inputs_add(key, FX_INPUT_TOOL, compiler);
}

/* All that decides the result, besides the inputs that falx-cc lists. */
static bool make_key(fx_arena *arena, const char *compiler, const request *job,
                     const falx_device *device, fx_digest *digest)
{
    const fx_source *source = &job->source;
    char folder[PATH_MAX] = "";
    const char *includes = getenv("CPATH"), *target = fx_target_of(device, job->is_module);
    bool is_for_host = device->backend->runs_on_host;
    bool depends_on_folder = strstr(source->text, "include") || strstr(source->options, "-g");
    const char *const parts[] = {target,
                                 is_for_host ? device->info.name : "",
                                 job->has_checks ? "checks" : "",
                                 source->options,
                                 source->path ? source->path : "",
                                 depends_on_folder && getcwd(folder, sizeof folder) ? folder : "",
                                 includes ? includes : ""};
    fx_buffer key = {0};
    uint64_t features = is_for_host ? fx_cpu_features_of_host() : 0;
    fx_buffer_append(&key, &features, sizeof features);
    add_compiler(arena, compiler, &key);
    for (size_t i = 0; i < FX_COUNT(parts); i++)
        fx_buffer_append(&key, parts[i], strlen(parts[i]) + 1);
    fx_buffer_append(&key, source->text, job->size);
    *digest = fx_sha256(key.data, key.size);
    bool is_whole = !key.failed;
    fx_buffer_free(&key);
    return is_whole;
}

static falx_status run_through_cache(fx_arena *arena, const char *compiler, const request *job,
                                     const falx_device *device, fx_buffer *bundle, fx_buffer *log)
{
    fx_digest key;
    bool has_key = make_key(arena, compiler, job, device, &key);
    bool is_cached = has_key && fx_cache_load(&key, bundle, log);
    if (!is_cached)
        FX_TRY(run(compiler, job, fx_target_of(device, job->is_module), bundle, log));
    size_t size = fx_bundle_stated_size(bundle->data, bundle->size);
    /* falx-cc lists no inputs for a result that cannot be kept. */
    if (has_key && !is_cached && size < bundle->size)
        fx_cache_store(&key, bundle, log);
    bundle->size = size;
    return FALX_OK;
}

static falx_status compile(const request *job, const falx_device *device, fx_buffer *bundle,
                           fx_buffer *log)
{
    fx_arena arena = {0};
    const char *chosen = secure_getenv("FALX_CC");
    bool is_chosen = chosen && *chosen;
    const char *compiler = is_chosen ? chosen : find_near_library(&arena);
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = compiler ? run_through_cache(&arena, compiler, job, device, bundle, log)
                                  : FX_NO_MEMORY("the compiler's path");
    fx_error_restore(&saved, status);
    if (status == FALX_ERROR_NOT_FOUND && is_chosen)
        fx_set_error("OpenCL C needs " COMPILER ", but FALX_CC names '%s', which does not exist; "
                     "correct or unset it",
                     chosen);
    else if (status == FALX_ERROR_NOT_FOUND)
        fx_set_error("OpenCL C needs " COMPILER ", which is neither installed with libfalx nor on "
                     "PATH; set FALX_CC to it, load a bundle that was built elsewhere, or "
                     "install " OTHER_WAYS);
    fx_arena_free(&arena);
    return status;
}

falx_status fx_compile_opencl(const fx_source *source, const falx_program *program,
                              fx_buffer *bundle, fx_buffer *log)
{
    return compile(&(request){*source, strlen(source->text), false, program->has_checks},
                   program->device, bundle, log);
}

falx_status fx_compile_module(const fx_image *module, const falx_program *program,
                              fx_buffer *bundle)
{
    fx_buffer log = {0};
    falx_status status =
        compile(&(request){{module->code, "", NULL}, module->code_size, true, program->has_checks},
                program->device, bundle, &log);
    fx_buffer_free(&log);
    return status;
}
