/* hipRTC, by way of clang. Without AMD's headers it knows only __global__. */
#include "stand_in_hip.h"

#include "base/system/process.h"

#include <stdlib.h>
#include <string.h>

struct _hiprtcProgram { // NOLINT(bugprone-reserved-identifier): the header's own name
    fx_buffer source;
    fx_process_result compiled;
};

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
                                 int header_count, const char **headers, const char **names)
{
    REQUIRE(header_count == 0 && !headers && !names && !strchr(name, '/'));
    *program = new_operation(sizeof **program);
    fx_buffer_format(&(*program)->source,
                     "#define __global__ __attribute__((global))\n#line 1 \"%s\"\n%s", name,
                     source);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char **options)
{
    static const char architecture[] = "--gpu-architecture=";
    const char *argv[32] = {
        STAND_IN_CLANG, "-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2",
        "-o",           "-",  "-"};
    fx_buffer target_option = {0};
    REQUIRE(count < 16);
    for (int i = 0; i < count; i++) {
        argv[10 + i] = options[i];
        if (strncmp(options[i], architecture, strlen(architecture)) == 0) {
            fx_buffer_format(&target_option, "--offload-arch=%s",
                             options[i] + strlen(architecture));
            argv[10 + i] = target_option.data;
        }
    }
    REQUIRE(target_option.data);
    REQUIRE(fx_process_run(argv, program->source.data, program->source.size, &program->compiled) ==
            FALX_OK);
    fx_buffer_free(&target_option);
    return program->compiled.exit_status == 0 ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size)
{
    *size = program->compiled.log.size;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log)
{
    memcpy(log, program->compiled.log.data, program->compiled.log.size);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size)
{
    *size = program->compiled.output.size;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code)
{
    memcpy(code, program->compiled.output.data, program->compiled.output.size);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program)
{
    fx_buffer_free(&(*program)->source);
    fx_process_result_free(&(*program)->compiled);
    free(*program);
    return HIPRTC_SUCCESS;
}
