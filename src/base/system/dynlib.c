#include "base/system/dynlib.h"

#include "base/support/error.h"
#include "base/support/log.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* dlerror gives only text. A missing dependency is reported under its own name. */
static bool says_absent(const char *reason, const char *name)
{
    return strncmp(reason, name, strlen(name)) == 0 && strstr(reason, strerror(ENOENT));
}

static void log_attempt(const char *name, void *library, const char *reason)
{
    struct link_map *map;
    if (!library)
        fx_log("library %s: %s", name, reason ? reason : "not loaded");
    else if (fx_logs() && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        fx_log("library %s is %s", name, map->l_name);
}

falx_status fx_dynlib_open(const char *const *names, void **library)
{
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = FALX_ERROR_NOT_FOUND;
    for (size_t i = 0; names[i] && status != FALX_OK; i++) {
        *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
        const char *reason = *library ? NULL : dlerror();
        log_attempt(names[i], *library, reason);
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
