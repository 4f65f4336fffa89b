/* ld.lld, with only the ELF linker. Debian's program needs a later C++ library than glibc 2.34's
 * systems have. lld has no C interface, so these are the symbols of its C++ one. */
#include <stdbool.h>
#include <stddef.h>

typedef struct stream stream;
typedef struct arguments {
    char **words;
    size_t count;
} arguments;

stream *standard_output(void) __asm__("_ZN4llvm4outsEv");
stream *standard_error(void) __asm__("_ZN4llvm4errsEv");
bool link_elf(
    arguments command, stream *output, stream *errors, bool exits_early,
    bool is_quiet) __asm__("_ZN3lld3elf4linkEN4llvm8ArrayRefIPKcEERNS1_11raw_ostreamES7_bb");
_Noreturn void exit_lld(int status) __asm__("_ZN3lld7exitLldEi");

int main(int argc, char **argv)
{
    arguments command = {argv, (size_t)argc};
    exit_lld(link_elf(command, standard_output(), standard_error(), true, false) ? 0 : 1);
}
