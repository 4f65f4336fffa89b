/* Makes a file of the build folder part of falx-cc, as the array name_start. */
#ifndef CC_BUILTINS_EMBEDDED_H
#define CC_BUILTINS_EMBEDDED_H

#include <stddef.h>
#include <stdint.h>

/* On aarch64 only a hidden name reaches a label of this file. */
#define CC_EMBED(name, file)                                                                       \
    __asm__(".pushsection .rodata\n.balign 8\n" #name "_start: .incbin \"" CC_BITCODE_FOLDER       \
            "/" file "\"\n" #name "_end:\n.popsection");                                           \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[]
#define CC_EMBEDDED_SIZE(name) ((size_t)((uintptr_t)name##_end - (uintptr_t)name##_start))

#endif
