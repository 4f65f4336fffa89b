/* Reads one request from each line of standard input, and answers each with a line. The words
 * of a request are separated by tabs.
 *
 *   build FILE...                     the files' text, joined
 *   operation NAME COUNT              nanoseconds for each
 *   plan KERNEL GX GY LX LY ARG...    each ARG is i:NUMBER, f:NUMBER or a:FILE
 *   launch COUNT                      nanoseconds for each
 *   timed_launch COUNT                the same, with each launch timed
 *   save FILE                         the plan's first array
 *   resident                          the most memory that the process has held, in KiB
 */
#include "contestant.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static launch_plan plan;
static size_t first_array_bytes;

void die(const char *what, long code)
{
    fprintf(stderr, "%s (%ld)\n", what, code);
    exit(1);
}

double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double time_peer(const peer_operation *offered, void (*drain)(void), const char *name, size_t count)
{
    while (offered->name && strcmp(name, offered->name) != 0)
        offered++;
    if (!offered->name)
        return NOT_OFFERED;
    double start = now_ns();
    for (size_t i = 0; i < count; i++)
        offered->run();
    drain();
    return (now_ns() - start) / (double)count;
}

/* The bytes come after the `*size` that `start` has, and are followed by a NUL. */
static char *read_file(const char *path, char *start, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *all = length < 0 ? NULL : realloc(start, *size + (size_t)length + 1);
    if (!all || fseek(file, 0, SEEK_SET) != 0 ||
        fread(all + *size, 1, (size_t)length, file) != (size_t)length)
        die(path, length);
    fclose(file);
    *size += (size_t)length;
    all[*size] = '\0'; // NOLINT(clang-analyzer-security.ArrayBound): allocated above.
    return all;
}

static char *next_word(void)
{
    return strtok(NULL, "\t\n");
}

static char *needed_word(void)
{
    char *word = next_word();
    if (!word)
        die("a request is too short", 0);
    return word;
}

static size_t next_number(void)
{
    return strtoul(needed_word(), NULL, 10);
}

static void build(void)
{
    char *source = NULL;
    size_t size = 0;
    for (const char *path; (path = next_word());)
        source = read_file(path, source, &size);
    runtime_build(source);
    free(source);
}

static void make_plan(void)
{
    static char kernel[64];
    for (size_t i = 0; i < plan.arg_count; i++)
        if (plan.args[i].kind == 'a')
            runtime_free(plan.args[i].as.array);
    snprintf(kernel, sizeof kernel, "%s", needed_word());
    plan = (launch_plan){kernel};
    for (size_t i = 0; i < 4; i++)
        (i < 2 ? plan.global : plan.local)[i % 2] = next_number();
    for (const char *word; plan.arg_count < MAX_ARGS && (word = next_word()); plan.arg_count++) {
        argument *arg = &plan.args[plan.arg_count];
        arg->kind = word[0];
        if (arg->kind == 'i') {
            arg->as.integer = (int)strtol(word + 2, NULL, 10);
        } else if (arg->kind == 'f') {
            arg->as.real = strtof(word + 2, NULL);
        } else {
            size_t bytes = 0;
            char *data = read_file(word + 2, NULL, &bytes);
            arg->as.array = runtime_upload(data, bytes);
            first_array_bytes = plan.arg_count == 0 ? bytes : first_array_bytes;
            free(data);
        }
    }
}

static void save(const char *path)
{
    void *data = first_array_bytes ? malloc(first_array_bytes) : NULL;
    FILE *file = fopen(path, "wb");
    if (!data || !file)
        die(path, 0);
    runtime_download(data, plan.args[0].as.array, first_array_bytes);
    if (fwrite(data, first_array_bytes, 1, file) != 1 || fclose(file) != 0)
        die(path, 0);
    free(data);
}

/* getrusage would count the parent's memory, from before exec. */
static double resident_kib(void)
{
    char line[256];
    double most = NOT_OFFERED;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            most = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return most;
}

static double answer(const char *request)
{
    if (strcmp(request, "operation") == 0) {
        const char *name = needed_word();
        return runtime_operation(name, next_number());
    }
    if (strcmp(request, "resident") == 0)
        return resident_kib();
    plan.is_timed = strcmp(request, "timed_launch") == 0;
    bool launches = plan.is_timed || strcmp(request, "launch") == 0;
    size_t count = launches ? next_number() : 1;
    double start = now_ns();
    if (launches)
        runtime_launch(&plan, count);
    else if (strcmp(request, "build") == 0)
        build();
    else if (strcmp(request, "plan") == 0)
        make_plan();
    else if (strcmp(request, "save") == 0)
        save(needed_word());
    else
        die(request, 0);
    return (now_ns() - start) / (double)count;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("this program is started by run.py", argc);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts(runtime_open(argv[1]));
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        const char *request = strtok(line, "\t\n");
        printf("%.2f\n", answer(request ? request : ""));
    }
    return 0;
}
