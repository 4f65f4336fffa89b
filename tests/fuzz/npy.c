/* A .npy file is refused as bad input, or gives no more elements than it holds. The command's
 * helpers are replaced here, as its own end the process and never free. */
#include "arrays/array.h"
#include "base/system/file.h"
#include "common/errors.h"
#include "fuzz.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void *blocks[64];
static size_t block_count;
static jmp_buf refused;
static FILE *left_open;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names.
_Noreturn void __wrap_cli_die(int exit_status, const char *format, ...);
void *__wrap_cli_allocate(size_t count, size_t size);
char *__wrap_cli_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
FILE *__wrap_fopen(const char *path, const char *mode),
    *__real_fopen(const char *path, const char *mode);

void __wrap_cli_die(int exit_status, const char *format, ...)
{
    MUST(exit_status == CLI_EXIT_BAD_INPUT && *format);
    fclose(left_open);
    longjmp(refused, 1);
}

/* From the heap, so that the sanitiser knows where each block ends. */
void *__wrap_cli_allocate(size_t count, size_t size)
{
    MUST(block_count < FX_COUNT(blocks));
    return blocks[block_count++] = calloc(count, size);
}

char *__wrap_cli_format(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    MUST(block_count < FX_COUNT(blocks) && vasprintf(&text, format, args) >= 0);
    va_end(args);
    return blocks[block_count++] = text;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return left_open = __real_fopen(path, mode);
}
// NOLINTEND(bugprone-reserved-identifier)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file;
    char path[32];
    MUST(fx_file_in_memory("npy", data, size, &file) == FALX_OK);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (setjmp(refused) == 0) {
        array read = npy_read(path);
        MUST(read.dims <= ARRAY_MAX_DIMS && array_bytes(&read) < size);
    }
    close(file);
    while (block_count > 0)
        free(blocks[--block_count]);
    return 0;
}
