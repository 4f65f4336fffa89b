/* What takes the place of the parts of LLVM that the archive leaves out. */
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* For the functions that register the other targets, which clang then calls unknown. */
void register_nothing(void);

void register_nothing(void)
{
}

/* As llvm::PassPluginLibraryInfo. clang asks for Polly's passes whenever it optimises. */
typedef struct plugin {
    uint32_t interface_version;
    const char *name, *version;
    void (*register_passes)(void), (*before_code_generation)(void);
} plugin;

plugin describe_polly(void) __asm__("_Z18getPollyPluginInfov");

plugin describe_polly(void)
{
    return (plugin){2, "Polly", "", register_nothing, NULL};
}

/* For all of Z3's functions. */
_Noreturn void lack_z3(void);

_Noreturn void lack_z3(void)
{
    fputs("error: this clang has no Z3; run the analyser without it\n", stderr);
    _exit(1);
}
