#include "system/installation.h"

#include "support/errors.h"
#include "support/installation.h"
#include "support/memory.h"

#include <libgen.h>
#include <stdlib.h>

static char *find(const char *folder, const char *file, const char *package)
{
    char *path = cc_beside_program(CC_FORMAT("%s/%s", folder, file));
    char *real = realpath(path, NULL);
    if (!real)
        cc_die(CC_EXIT_FAILED, "'%s' is missing; install %s", path, package);
    path = CC_FORMAT("%s", real);
    free(real);
    return path;
}

const char *cxx_clang(void)
{
    return cc_llvm_program("clang++");
}

const char *cxx_falx_cc(void)
{
    const char *chosen = getenv("FALX_CC");
    return chosen && *chosen ? chosen : find(".", "falx-cc", "falx-cc");
}

const char *cxx_include_folder(void)
{
    return dirname(dirname(find(CXX_INCLUDEDIR_FROM_BINDIR, "falx/sycl.hpp", "libfalx-dev")));
}

const char *cxx_library_folder(void)
{
    return dirname(find(CC_LIBDIR_FROM_BINDIR, "libfalx.so", "libfalx-dev"));
}
