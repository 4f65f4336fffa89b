#include "base/dynlib.h"

#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* dlerror gives only text. A missing dependency is reported under its own name. */
static bool says_absent(const char *reason, const char *name)
{
    return strncmp(reason, name, strlen(name)) == 0 && strstr(reason, strerror(ENOENT));
}

falx_status fx_dynlib_open(const char *const *names, void **library)
{
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = FALX_ERROR_NOT_FOUND;
    for (size_t i = 0; names[i] && status != FALX_OK; i++) {
        *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
        const char *reason = *library ? NULL : dlerror();
        if (*library)
            status = FALX_OK;
        else if (reason && status == FALX_ERROR_NOT_FOUND && !says_absent(reason, names[i]))
            status = FX_FAIL(FALX_ERROR_DRIVER, "%s cannot be loaded: %s", names[i], reason);
    }
    if (status == FALX_ERROR_NOT_FOUND)
        fx_set_error("%s was not found", names[0]);
    return fx_error_restore(&saved, status);
}

falx_status fx_dynlib_bind(void *library, const char *name, const fx_symbol *symbols, size_t count,
                           void *table)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && symbols[i].required)
            return FX_FAIL(FALX_ERROR_DRIVER, "%s is too old: it lacks %s", name, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, (const void *)&address, sizeof address);
    }
    return FALX_OK;
}
