#include "backend/native_cpu/library.h"

#include "base/data/buffer.h"
#include "base/support/error.h"
#include "base/support/tuning.h"
#include "base/system/file.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_size_t listed;

/* A debugger opens this path too, for which "self" would be the debugger.
 *
 * dlopen hands back any library that it has loaded under the same path, and descriptor numbers
 * come round again. So the path spells a serial number in "./" and "/", which change nothing. */
static void format_unique_path(int descriptor, fx_buffer *path)
{
    static _Atomic uint64_t loads;
    char process[24] = "self";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    if (length > 0)
        process[length] = '\0';
    fx_buffer_format(path, "/proc/%s/fd/", process);
    for (uint64_t serial = atomic_fetch_add(&loads, 1) + 1; serial > 0; serial >>= 1)
        fx_buffer_format(path, serial & 1 ? "./" : "/");
    fx_buffer_format(path, "%d", descriptor);
}

static falx_status open_descriptor(int descriptor, void **handle)
{
    fx_buffer path = {0};
    falx_status status = FALX_OK;
    /* Another copy of falx in this process may hold a path; then the next one is tried. */
    for (void *taken = &path; taken;) {
        path.size = 0;
        format_unique_path(descriptor, &path);
        taken = path.failed ? NULL : dlopen(path.data, RTLD_LAZY | RTLD_NOLOAD);
        if (taken)
            dlclose(taken);
    }
    if (path.failed)
        status = FX_NO_MEMORY("a program");
    else if (!(*handle = dlopen(path.data, RTLD_NOW | RTLD_LOCAL)))
        status = FX_FAIL(FALX_ERROR_IO,
                         "cannot load the CPU code, which needs /proc and executable in-memory "
                         "files: %s",
                         dlerror());
    fx_buffer_free(&path);
    return status;
}

/* The file stays open for a debugger that comes later. A named one may lie where nothing can be
 * executed. */
static falx_status open_listed(const void *image, size_t size, const char *path,
                               fx_cpu_library *library)
{
    library->descriptor = -1;
    if (path && (library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        return FALX_OK;
    FX_TRY(fx_file_in_memory("falx-kernels", image, size, &library->descriptor));
    falx_status status = open_descriptor(library->descriptor, &library->handle);
    if (status != FALX_OK)
        close(library->descriptor);
    return status;
}

falx_status fx_cpu_library_open(const void *image, size_t size, const char *path,
                                fx_cpu_library *library)
{
    *library = (fx_cpu_library){0};
    falx_status status = atomic_fetch_add(&listed, 1) < FX_CPU_LISTED_LIBRARIES
                             ? open_listed(image, size, path, library)
                             : fx_cpu_map(image, &library->mapping);
    if (!library->handle)
        atomic_fetch_sub(&listed, 1);
    return status;
}

void *fx_cpu_library_find(const fx_cpu_library *library, const char *name)
{
    return library->handle ? dlsym(library->handle, name)
                           : fx_cpu_mapping_find(&library->mapping, name);
}

void fx_cpu_library_close(const fx_cpu_library *library)
{
    if (!library->handle) {
        fx_cpu_unmap(&library->mapping);
        return;
    }
    dlclose(library->handle);
    if (library->descriptor >= 0)
        close(library->descriptor);
    atomic_fetch_sub(&listed, 1);
}
