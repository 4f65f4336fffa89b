/* NVTX has no library to call. A profiler names its own in the environment, and that writes its
 * functions into tables that each client lends it. */
#include "core/trace/nvtx.h"

#include "base/support/error.h"
#include "base/system/dynlib.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* NVTX's own numbers. */
enum {
    VERSION = 3,
    CALLBACKS_TABLE = 1,
    VERSION_TABLE = 3,
    CORE_MODULE = 1,
    LAST_MODULE = 6,
    RANGE_START_A = 5,
    RANGE_END = 7,
    CALLBACK_COUNT = 16 /* no module has more */
};

typedef void (*callback)(void);

/* The second row takes what the profiler offers for modules that falx does not use. */
static callback callbacks[2][CALLBACK_COUNT], *places[2][CALLBACK_COUNT + 1];
static bool is_attached;

static int lend_places(int module, callback ***table, unsigned *size)
{
    if (module < CORE_MODULE || module > LAST_MODULE)
        return 0;
    size_t row = module != CORE_MODULE;
    for (size_t i = 1; i < CALLBACK_COUNT; i++)
        places[row][i] = &callbacks[row][i];
    if (table)
        *table = places[row];
    if (size)
        *size = CALLBACK_COUNT;
    return 1;
}

static void ignore_version(uint32_t version)
{
    (void)version;
}

static const void *lend_table(uint32_t which)
{
    static const struct {
        size_t size;
        int (*lend_places)(int, callback ***, unsigned *);
    } of_callbacks = {sizeof of_callbacks, lend_places};
    static const struct {
        size_t size;
        uint32_t version, reserved;
        void (*set_profilers_version)(uint32_t);
    } of_version = {sizeof of_version, VERSION, 0, ignore_version};
    if (which == CALLBACKS_TABLE)
        return &of_callbacks;
    return which == VERSION_TABLE ? &of_version : NULL;
}

static void attach(void)
{
    const char *path = secure_getenv("NVTX_INJECTION64_PATH");
    void *library = NULL;
    if (!path || !*path)
        return;
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_dynlib_open((const char *const[]){path, NULL}, &library);
    fx_error_restore(&saved, FALX_OK);
    void *symbol = status == FALX_OK ? dlsym(library, "InitializeInjectionNvtx2") : NULL;
    int (*initialise)(const void *(*)(uint32_t));
    memcpy((void *)&initialise, (const void *)&symbol, sizeof symbol);
    is_attached = initialise && initialise(lend_table) && callbacks[0][RANGE_START_A] &&
                  callbacks[0][RANGE_END];
}

bool fx_nvtx_is_attached(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    return is_attached;
}

uint64_t fx_nvtx_start(const char *name)
{
    return ((uint64_t (*)(const char *))callbacks[0][RANGE_START_A])(name);
}

void fx_nvtx_end(uint64_t range)
{
    ((void (*)(uint64_t))callbacks[0][RANGE_END])(range);
}
