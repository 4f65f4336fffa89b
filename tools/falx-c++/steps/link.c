#include "steps/link.h"

#include "steps/kernels.h"
#include "steps/modules.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/installation.h"
#include "system/lists.h"
#include "system/run.h"

#include "image/native/elf_file.h"

#include <elf.h>
#include <libgen.h>
#include <stdio.h>

#define OPENMP_RUNTIME "-l:libomp.so.5"

static bool is_searched_anyway(const char *folder)
{
    return cxx_matches(folder, CXX_LIST("/usr/lib", "/usr/lib64", "/usr/lib/x86_64-linux-gnu",
                                        "/usr/lib/aarch64-linux-gnu"));
}

/* In the folders that the command names; or NULL. */
static const char *find_shared_library(cc_words command, const char *name)
{
    for (size_t i = 1; i < command.count; i++) {
        const char *folder = cxx_after(command.words[i], "-L");
        const char *path = folder ? CC_FORMAT("%s/lib%s.so", folder, name) : NULL;
        if (path && cxx_is_regular(path))
            return path;
    }
    return NULL;
}

/* Debian installs one release's libomp-dev at a time, and that may not be this clang's. All have
 * the same runtime under its own name. One that came with clang is found where it lies. */
static void name_openmp_runtime(cc_words *job)
{
    size_t at = cxx_find(*job, CXX_LIST("-lomp"));
    const char *path = at < job->count ? find_shared_library(*job, "omp") : NULL;
    const char *folder = path ? dirname(CC_FORMAT("%s", path)) : NULL;
    if (folder && !is_searched_anyway(folder))
        cxx_insert(job, at, CXX_LIST("-rpath", folder));
    for (; !folder && at < job->count; at++)
        if (cxx_equal(job->words[at], "-lomp"))
            job->words[at] = OPENMP_RUNTIME;
}

void cxx_prepare_link(cc_words *job)
{
    if (cxx_has(*job, CXX_LIST("-r")))
        return;
    const char *folder = cxx_library_folder();
    bool is_static = cxx_has(*job, CXX_LIST("-static"));
    if (!is_static)
        name_openmp_runtime(job);
    /* clang's own libraries begin with the C++ library and libm. */
    cxx_insert(job, cxx_find(*job, CXX_LIST("-lm")),
               CXX_LIST("--push-state", "--as-needed",
                        CC_FORMAT("%s/libfalx.%s", folder, is_static ? "a" : "so"), "--pop-state",
                        is_static || is_searched_anyway(folder) ? NULL : "-rpath", folder));
}

/* The shared libraries that the command names may define functions too. */
static void read_libraries(cc_words command, cxx_modules *modules)
{
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.words[i], *name = cxx_after(word, "-l");
        const char *path = name ? find_shared_library(command, name) : word;
        if (cxx_equal(word, "-o"))
            i++;
        else if (path && strstr(path, ".so"))
            cxx_read_modules(path, modules);
    }
}

static cc_words save_modules(cxx_modules modules)
{
    cc_words paths = {0};
    for (size_t i = 0; i < modules.count; i++)
        cc_words_add(&paths, cxx_save(CC_FORMAT("module-%zu.bc", i), modules.at[i].bitcode,
                                      modules.at[i].size));
    return paths;
}

/* Each file gets a bundle of its own, as kernels of two files may have one name. */
static bool finish(const cxx_options *options, const cxx_module *module, cc_words paths,
                   size_t index, fx_buffer *assembly)
{
    const char *symbol = cxx_linked_symbol(module);
    if (strstr(fx_buffer_text(assembly), symbol))
        return true;
    cc_words command =
        cxx_falx_cc_command(options, paths.words[index], module->targets, cxx_scratch(symbol));
    for (size_t i = 0; i < paths.count; i++)
        if (i != index)
            CXX_ADD(&command, "--link", paths.words[i]);
    fx_buffer_format(assembly, ".globl %s\n.hidden %s\n%s: .incbin \"%s\"\n", symbol, symbol,
                     symbol, symbol);
    return cxx_run(command, (cxx_streams){0}) == 0;
}

static bool run_linker(cc_words command)
{
    int status = cxx_run(command, (cxx_streams){0});
    if (status != 0)
        fprintf(stderr, "falx-c++: error: the linker failed with exit status %d; %s\n", status,
                cxx_has(command, CXX_LIST(OPENMP_RUNTIME, "-lomp"))
                    ? "if it lacks OpenMP's functions, install libomp-22-dev"
                    : "-v shows its command");
    return status == 0;
}

/* The link may be for another architecture than clang's own. */
static const char *target_of(const char *program)
{
    fx_buffer bytes = cxx_read(program);
    bool is_arm = fx_elf_machine(bytes.data, bytes.size) == EM_AARCH64;
    fx_buffer_free(&bytes);
    return is_arm ? "--target=aarch64-linux-gnu" : "--target=x86_64-linux-gnu";
}

static bool link_again(cc_words command, const char *output, const fx_buffer *assembly)
{
    const char *object = cxx_scratch("linked.o");
    cc_words assemble = {0};
    CXX_ADD(&assemble, cxx_clang(), target_of(output), "-c", "-x", "assembler", "-",
            "-Wa,--noexecstack", "-I", cxx_scratch(""), "-o", object);
    cc_allocated(assembly->failed ? NULL : assembly->data);
    cc_words_add(&command, object);
    return cxx_run(assemble, (cxx_streams){.input = cxx_save("linked.s", assembly->data,
                                                             assembly->size)}) == 0 &&
           run_linker(command);
}

bool cxx_link(const cxx_options *options, cc_words command)
{
    const char *named = cxx_value(command, "-o"), *output = named ? named : "a.out";
    if (!run_linker(command))
        return false;
    cxx_modules modules = {0};
    cxx_read_modules(output, &modules);
    size_t own = modules.count;
    cc_words paths = {0};
    fx_buffer assembly = {0};
    fx_buffer_format(&assembly, ".section .rodata\n");
    for (size_t i = 0; i < own; i++) {
        if (!modules.at[i].targets)
            continue;
        if (paths.count == 0) {
            read_libraries(command, &modules);
            paths = save_modules(modules);
        }
        if (!finish(options, &modules.at[i], paths, i, &assembly))
            return false;
    }
    return paths.count == 0 || link_again(command, output, &assembly);
}
