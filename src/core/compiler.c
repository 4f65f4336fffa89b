/* Finds falx-cc and runs it. */
#include "base/process.h"
#include "core/program.h"
#include "image/bundle.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPILER "falx-cc"

/* Beside the file that holds falx, as in a statically linked tool, or where an installation has
 * it. Otherwise the bare name, for PATH. NULL only when out of memory. */
static const char *find_near_library(fx_arena *arena)
{
    static const char *const folders[] = {FX_BINDIR_FROM_LIBDIR, "."};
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

/* The bundle decides, as the exit status is lost if this process ignores SIGCHLD. */
static falx_status judge(const char *compiler, const fx_process_result *result)
{
    const char *log = fx_buffer_text(&result->log);
    if (result->signal != 0)
        return FX_FAIL(FALX_ERROR_BUILD, "%s was ended by signal %d%s%s", compiler, result->signal,
                       *log ? "\n" : "", log);
    if (result->exit_status == 0 && fx_bundle_recognise(result->output.data, result->output.size))
        return FALX_OK;
    if (*log)
        return FX_FAIL(FALX_ERROR_BUILD, "%s", log);
    return FX_FAIL(FALX_ERROR_BUILD, "%s gave no bundle and no message (exit status %d)", compiler,
                   result->exit_status);
}

static falx_status run(const char *compiler, const fx_source *source, const char *input,
                       const char *target, fx_buffer *bundle)
{
    const char *const argv[] = {compiler,    "--target",      target, "-o",  "-",
                                "--options", source->options, "--",   input, NULL};
    fx_process_result result;
    falx_status status =
        fx_process_run(argv, source->text, source->path ? 0 : strlen(source->text), &result);
    if (status == FALX_OK)
        status = judge(compiler, &result);
    if (status == FALX_OK) {
        *bundle = result.output;
        result.output = (fx_buffer){0};
    }
    fx_process_result_free(&result);
    return status;
}

falx_status fx_compile_opencl(const fx_source *source, const char *target, fx_buffer *bundle)
{
    fx_arena arena = {0};
    const char *chosen = secure_getenv("FALX_CC");
    bool is_chosen = chosen && *chosen;
    const char *compiler = is_chosen ? chosen : find_near_library(&arena);
    falx_status status =
        compiler ? run(compiler, source, source->path ? source->path : "-", target, bundle)
                 : FX_NO_MEMORY("the compiler's path");
    if (status == FALX_ERROR_NOT_FOUND && is_chosen)
        fx_set_error("OpenCL C needs " COMPILER ", but FALX_CC names '%s', which does not exist; "
                     "correct or unset it",
                     chosen);
    else if (status == FALX_ERROR_NOT_FOUND)
        fx_set_error("OpenCL C needs " COMPILER ", which is neither installed with libfalx nor on "
                     "PATH; set FALX_CC to it, or load a bundle that was built elsewhere");
    fx_arena_free(&arena);
    return status;
}
