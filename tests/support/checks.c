#include "checks.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _fail(file, line);
    abort();
}

void check_failure(const char *file, int line, falx_status got, falx_status expected,
                   const char *const *words)
{
    if (got != expected)
        fail_at(file, line, "got %s, not %s; the last error is: %s", falx_status_name(got),
                falx_status_name(expected), falx_last_error());
    for (; *words; words++)
        if (!strstr(falx_last_error(), *words))
            fail_at(file, line, "the message lacks \"%s\": %s", *words, falx_last_error());
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void sleep_ns(uint64_t ns)
{
    struct timespec left = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
    while (nanosleep(&left, &left) != 0)
        continue;
}

uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*seed >> 32) * bound >> 32);
}

bool can_see_unreadable_memory(void)
{
    const int populate_for_reading = 22;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_refused = madvise(page, 1, populate_for_reading) != 0;
    munmap(page, 1);
    return is_refused;
}

const char *beside_program(const char *name)
{
    static char path[2 * PATH_MAX];
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0)
        fail_at(__FILE__, __LINE__, "cannot find the test program");
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(program, '/') - program), program, name);
    return path;
}
