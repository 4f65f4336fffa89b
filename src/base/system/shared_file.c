#include "base/system/shared_file.h"

#include "base/support/error.h"
#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define LABEL "falx-%016" PRIx64

falx_status fx_random_id(uint64_t *id)
{
    return getentropy(id, sizeof *id) == 0
               ? FALX_OK
               : FX_FAIL(FALX_ERROR_IO, "the system gives no random bytes: %s", strerror(errno));
}

falx_status fx_shared_file_create(size_t bytes, fx_shared_name *own)
{
    uint64_t id;
    FX_TRY(fx_random_id(&id));
    char label[32];
    snprintf(label, sizeof label, LABEL, id);
    int file;
    FX_TRY(fx_file_in_memory(label, NULL, 0, &file));
    if (ftruncate(file, (off_t)bytes) != 0) {
        fx_set_error("cannot make a shared file of %zu bytes: %s", bytes, strerror(errno));
        close(file);
        return FALX_ERROR_IO;
    }
    *own = (fx_shared_name){id, getpid(), file};
    return FALX_OK;
}

static falx_status refuse_to_open(const fx_shared_name *theirs, int error)
{
    if (error == ENOENT || error == ESRCH)
        return FX_FAIL(
            FALX_ERROR_PEER_LOST,
            "process %d has ended, has let go of what the handle names, or is in another "
            "PID namespace; open a handle while its maker has the event or the memory",
            theirs->process);
    return FX_FAIL(
        FALX_ERROR_IO,
        "cannot open what process %d shares: %s; both must be of one user, and see /proc",
        theirs->process, strerror(error));
}

falx_status fx_shared_file_open(const fx_shared_name *theirs, size_t bytes, fx_shared_name *own)
{
    char path[64], expected[64], found[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs->process, theirs->descriptor);
    int length = snprintf(expected, sizeof expected, "/memfd:" LABEL, theirs->id);
    /* The number may be another file's by now, which must not even be opened. */
    if (readlink(path, found, sizeof found - 1) < 0)
        return refuse_to_open(theirs, errno);
    if (strncmp(found, expected, (size_t)length) != 0)
        return refuse_to_open(theirs, ENOENT);
    int file = fx_file_avoid_standard_streams(open(path, O_RDWR | O_CLOEXEC | O_NOCTTY));
    if (file < 0)
        return refuse_to_open(theirs, errno);
    struct stat facts;
    if (fstat(file, &facts) != 0 || (size_t)facts.st_size != bytes) {
        close(file);
        return refuse_to_open(theirs, ENOENT);
    }
    *own = (fx_shared_name){theirs->id, getpid(), file};
    return FALX_OK;
}

falx_status fx_shared_file_map(const fx_shared_name *own, size_t bytes, void **start)
{
    void *mapped = mmap(*start, bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | (*start ? MAP_FIXED : 0), own->descriptor, 0);
    if (mapped == MAP_FAILED)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "cannot map %zu shared bytes: %s", bytes,
                       strerror(errno));
    *start = mapped;
    return FALX_OK;
}

static struct flock lock_of(uint32_t place)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
}

falx_status fx_shared_file_take_place(const fx_shared_name *own, uint32_t place)
{
    struct flock lock = lock_of(place);
    return fcntl(own->descriptor, F_SETLK, &lock) == 0
               ? FALX_OK
               : FX_FAIL(FALX_ERROR_IO, "cannot lock a shared file: %s", strerror(errno));
}

bool fx_shared_file_is_place_taken(const fx_shared_name *own, uint32_t place)
{
    struct flock lock = lock_of(place);
    return fcntl(own->descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
