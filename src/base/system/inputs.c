#include "base/system/inputs.h"

#include "base/data/sha256.h"
#include "base/support/tuning.h"
#include "base/system/file.h"

#include <string.h>
#include <sys/stat.h>

/* False if the file is there but cannot be read, and so is not known to be anything. */
static bool take_digest(fx_input_kind kind, const char *path, fx_digest *digest)
{
    struct stat file;
    if (stat(path, &file) != 0 || S_ISDIR(file.st_mode)) {
        memset(digest->hex, '-', FX_DIGEST_DIGITS);
        return true;
    }
    if (kind == FX_INPUT_TOOL) {
        const int64_t identity[] = {(int64_t)file.st_ino, file.st_size,
                                    file.st_mtim.tv_sec,  file.st_mtim.tv_nsec,
                                    file.st_ctim.tv_sec,  file.st_ctim.tv_nsec};
        *digest = fx_sha256(identity, sizeof identity);
        return true;
    }
    fx_buffer contents = {0};
    bool is_read =
        S_ISREG(file.st_mode) && fx_file_read(path, FX_MAX_SOURCE_BYTES, &contents) == FALX_OK;
    *digest = fx_sha256(contents.data, contents.size);
    fx_buffer_free(&contents);
    return is_read;
}

void fx_inputs_add(fx_buffer *inputs, fx_input_kind kind, const char *path)
{
    fx_digest digest;
    if (!take_digest(kind, path, &digest))
        memset(digest.hex, '?', FX_DIGEST_DIGITS);
    fx_buffer_format(inputs, "%c%.*s", kind, FX_DIGEST_DIGITS, digest.hex);
    fx_buffer_append(inputs, path, strlen(path) + 1);
}

bool fx_inputs_are_unchanged(const char *inputs, size_t size)
{
    for (const char *end = inputs + size, *last; inputs < end; inputs = last + 1) {
        fx_digest digest;
        last = memchr(inputs, '\0', (size_t)(end - inputs));
        if (!last || last - inputs <= FX_DIGEST_DIGITS ||
            !take_digest((fx_input_kind)*inputs, inputs + 1 + FX_DIGEST_DIGITS, &digest) ||
            memcmp(digest.hex, inputs + 1, FX_DIGEST_DIGITS) != 0)
            return false;
    }
    return true;
}
