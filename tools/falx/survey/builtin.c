/* The subcommands' own kernels, which are part of the program so that they need no compiler. */
#include "survey/survey.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.balign 16\n" #name "_start: .incbin \"" path "\"\n" #name      \
            "_end: .byte 0\n.popsection");                                                         \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[]

EMBED(builtin_source, CLI_BUILTIN_SOURCE);
#ifdef CLI_BUILTIN_BUNDLE
EMBED(builtin_bundle, CLI_BUILTIN_BUNDLE);
#endif

falx_status cli_builtin_program(falx_device *device, falx_program **program)
{
#ifdef CLI_BUILTIN_BUNDLE
    size_t size = (uintptr_t)builtin_bundle_end - (uintptr_t)builtin_bundle_start;
    if (falx_program_load(NULL, device, builtin_bundle_start, size, program) == FALX_OK)
        return FALX_OK;
#endif
    return falx_program_build(NULL, device, FALX_LANGUAGE_OPENCL_C, builtin_source_start, NULL,
                              program);
}
