#include "base/system/file.h"

#include "base/support/error.h"
#include "base/support/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static falx_status too_large(const char *name, size_t limit)
{
    return FX_INVALID("'%s' is larger than the limit of %zu MiB", name, limit / FX_MIB);
}

falx_status fx_file_read_descriptor(int descriptor, const char *name, size_t limit,
                                    fx_buffer *contents)
{
    struct stat file;
    if (fstat(descriptor, &file) == 0 && (size_t)file.st_size > limit)
        return too_large(name, limit);
    for (;;) {
        char piece[4 * FX_KIB];
        ssize_t size = read(descriptor, piece, sizeof piece);
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return FX_FAIL(FALX_ERROR_IO, "cannot read '%s': %s", name, strerror(errno));
        fx_buffer_append(contents, piece, (size_t)size);
        if (contents->failed)
            return FX_NO_MEMORY(name);
        if (contents->size > limit)
            return too_large(name, limit);
        if (size == 0)
            return FALX_OK;
    }
}

falx_status fx_file_read(const char *path, size_t limit, fx_buffer *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        falx_status status = errno == ENOENT ? FALX_ERROR_NOT_FOUND : FALX_ERROR_IO;
        return FX_FAIL(status, "cannot open '%s': %s", path, strerror(errno));
    }
    falx_status status = fx_file_read_descriptor(descriptor, path, limit, contents);
    close(descriptor);
    return status;
}

falx_status fx_file_write_descriptor(int descriptor, const char *name, const void *bytes,
                                     size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return FX_FAIL(FALX_ERROR_IO, "cannot write '%s': %s", name, strerror(errno));
        if (written > 0)
            done += (size_t)written;
    }
    return FALX_OK;
}

int fx_file_avoid_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

falx_status fx_file_in_memory(const char *name, const void *bytes, size_t size, int *descriptor)
{
    int file = fx_file_avoid_standard_streams(memfd_create(name, MFD_CLOEXEC));
    if (file < 0)
        return FX_FAIL(FALX_ERROR_IO, "cannot create the in-memory file '%s': %s", name,
                       strerror(errno));
    falx_status status = fx_file_write_descriptor(file, name, bytes, size);
    if (status != FALX_OK) {
        close(file);
        return status;
    }
    lseek(file, 0, SEEK_SET);
    *descriptor = file;
    return FALX_OK;
}

bool fx_path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
