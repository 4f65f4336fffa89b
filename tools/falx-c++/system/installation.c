#include "system/installation.h"

#include "support/errors.h"
#include "support/memory.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static char *find(const char *folder, const char *file, const char *package)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        cc_die(CC_EXIT_FAILED, "cannot find its own folder; mount /proc");
    char *path = CC_FORMAT("%s/%s/%s", dirname(self), folder, file);
    free(self);
    char *real = realpath(path, NULL);
    if (!real)
        cc_die(CC_EXIT_FAILED, "'%s' is missing; install %s", path, package);
    path = CC_FORMAT("%s", real);
    free(real);
    return path;
}

const char *cxx_clang(void)
{
    return access(CXX_CLANG, X_OK) == 0 ? CXX_CLANG : "clang++-22";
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
    return dirname(find(CXX_LIBDIR_FROM_BINDIR, "libfalx.so", "libfalx-dev"));
}
