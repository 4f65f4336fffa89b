#include "support/installation.h"

#include "support/errors.h"
#include "support/memory.h"

#include "base/support/library.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_LLVM CC_LIBDIR_FROM_BINDIR "/falx/llvm/bin"

char *cc_own_path(void)
{
    char *found = fx_library_path();
    if (!found)
        cc_die(CC_EXIT_FAILED, "cannot find its own folder; mount /proc");
    char *path = CC_FORMAT("%s", found);
    free(found);
    return path;
}

char *cc_beside_program(const char *relative)
{
    return CC_FORMAT("%s/%s", dirname(cc_own_path()), relative);
}

const char *cc_find_llvm_program(const char *name)
{
    const char *path = cc_beside_program(CC_FORMAT(OWN_LLVM "/%s", name));
    if (access(path, X_OK) == 0)
        return path;
    char *folders = CC_FORMAT("%s:/usr/bin", getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder; (folder = strtok_r(folders, ":", &folders));) {
        char clang[PATH_MAX];
        if (!realpath(CC_FORMAT("%s/clang-22", folder), clang))
            continue;
        path = CC_FORMAT("%s/%s", dirname(clang), name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const char *cc_llvm_program(const char *name)
{
    const char *path = cc_find_llvm_program(name);
    if (!path)
        cc_die(CC_EXIT_FAILED,
               "LLVM 22's %s is neither in '%s' nor beside a clang-22 on PATH; install %s, or "
               "falx's archive, which has it",
               name, cc_beside_program(OWN_LLVM), *name == 'c' ? "clang-22" : "lld-22");
    return path;
}
