#include "steps/kernels.h"

#include "steps/modules.h"
#include "steps/passes.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/installation.h"
#include "system/lists.h"
#include "system/run.h"

#include <stdlib.h>

/* As a string literal, so that no temporary file's path reaches the object or its dependencies. */
static const char *define(const char *macro, const fx_buffer *bytes)
{
    char *word = CC_NEW(strlen(macro) + 4 * bytes->size + sizeof "-D=\"\"", char);
    char *out = stpcpy(stpcpy(stpcpy(word, "-D"), macro), "=\"");
    for (size_t i = 0; i < bytes->size; i++) {
        unsigned char byte = (unsigned char)bytes->data[i];
        if (byte >= ' ' && byte <= '~' && !strchr("\"\\?", byte)) {
            *out++ = (char)byte;
            continue;
        }
        *out++ = '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            *out++ = (char)('0' + (byte >> shift & 7));
    }
    *out = '"';
    return word;
}

/* The host may never call a SYCL_EXTERNAL function, so these make the linker take the member of
 * an archive that defines it. No code refers to them, so one that stays undefined is no error. */
static fx_buffer declare_symbols(char *listing)
{
    fx_buffer assembly = {0};
    for (const char *line, *name; (line = strsep(&listing, "\n"));) {
        if ((name = cxx_after(line, "import ")))
            fx_buffer_format(&assembly, ".globl \"falx.%s\"\n", name);
        else if ((name = cxx_after(line, "export ")))
            fx_buffer_format(&assembly,
                             ".weak \"falx.%s\"\n.pushsection .rodata\n\"falx.%s\":\n.popsection\n",
                             name, name);
    }
    cc_allocated(assembly.failed ? NULL : &assembly);
    return assembly;
}

/* A key is the variable's symbol, up to any #. */
static const char *define_variables(char *listing)
{
    const char *macro = "-DFALX_SYCL_VARIABLES=";
    size_t number = 0;
    for (const char *line, *key; (line = strsep(&listing, "\n"));)
        if ((key = cxx_after(line, "variable ")))
            macro = CC_FORMAT("%sFALX_SYCL_VARIABLE(%zu,\"%.*s\",\"%s\")", macro, number++,
                              (int)strcspn(key, "#"), key, key);
    return macro;
}

cc_words cxx_falx_cc_command(const cxx_options *options, const char *bitcode, const char *targets,
                             const char *bundle)
{
    cc_words command = {0};
    CXX_ADD(&command, cxx_falx_cc(), bitcode, "--target", targets, "-o", bundle);
    cxx_add_all(&command, options->for_falx_cc.words);
    return command;
}

bool cxx_compile_kernels(const cxx_options *options, const char *bitcode, const char *host_bitcode,
                         const char *targets, cc_words debugging, cxx_kernels *made)
{
    const char *bundle_path = cxx_scratch("kernels.falx");
    cc_words command = cxx_falx_cc_command(options, bitcode, targets, bundle_path);
    cxx_add_all(&command, debugging.words);
    CXX_ADD(&command, "--for-link", cxx_scratch("module"), host_bitcode ? "--host" : NULL,
            host_bitcode);
    if (cxx_run(command, (cxx_streams){0}) != 0)
        return false;

    made->bundle = cxx_read(bundle_path);
    fx_buffer symbols = cxx_read(cxx_scratch("module.symbols"));
    if (symbols.size == 0)
        return true;
    cc_words_add(&made->macros, define_variables(CC_FORMAT("%s", symbols.data)));
    /* Variables come last, so then there is nothing for the link. */
    if (cxx_after(symbols.data, "variable "))
        return true;

    bool awaits_link = strstr(symbols.data, "unfinished\n") == symbols.data;
    fx_buffer code = cxx_read(cxx_scratch("module.bc")), assembly = declare_symbols(symbols.data);
    cxx_module module = {code.data, code.size, awaits_link ? targets : NULL};
    fx_buffer packed = cxx_pack_module(&module);
    CXX_ADD(&made->macros, define("FALX_SYCL_MODULE", &packed),
            define("FALX_SYCL_SYMBOLS", &assembly),
            awaits_link ? CC_FORMAT("-DFALX_SYCL_LINKED=%s", cxx_linked_symbol(&module)) : NULL);
    return true;
}

void cxx_define_kernels(cc_words *job, const cxx_kernels *made)
{
    cxx_add_options(job, CXX_LIST(define("FALX_SYCL_BUNDLE_BYTES", &made->bundle)));
    cxx_add_options(job, made->macros.words);
}
