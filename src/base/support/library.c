#include "base/support/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static char own_address;

/* "" for the main program. */
static const char *loaded_name(void)
{
    Dl_info info;
    struct link_map *map = NULL;
    return dladdr1(&own_address, &info, (void **)&map, RTLD_DL_LINKMAP) && map ? map->l_name : "";
}

void fx_pin_library(void)
{
    const char *name = loaded_name();
    if (*name)
        dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

char *fx_library_path(void)
{
    const char *name = loaded_name();
    return realpath(*name ? name : "/proc/self/exe", NULL);
}
