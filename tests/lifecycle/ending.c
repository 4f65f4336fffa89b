/* Ends in an awkward way, and must give exit status 0.
 *
 * Usage: lifecycle_ending atexit|pending|dlclose|fork SELECTOR LIBFALX BUNDLE
 * It opens libfalx itself, so that it can close it. */
#include <falx/falx.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *library;
static falx_device *device;
static falx_queue *queue, *cpu_queue;
static falx_event *event;
static falx_program *program;
static falx_kernel *kernel;
static int *cell;

#define CALL(function, ...)                                                                        \
    (__extension__(__typeof__(&(function))) dlsym(library, #function))(__VA_ARGS__)
#define MUST(function, ...)                                                                        \
    do {                                                                                           \
        if (CALL(function, __VA_ARGS__) != FALX_OK) {                                              \
            fprintf(stderr, #function ": %s\n", CALL(falx_last_error, ));                          \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

static void release_all(void)
{
    CALL(falx_event_release, event);
    CALL(falx_program_release, program);
    CALL(falx_queue_release, queue);
    CALL(falx_queue_release, cpu_queue);
}

static int return_at_once(void *unused, falx_status before)
{
    (void)unused, (void)before;
    return 0;
}

static int never_return(void *unused, falx_status before)
{
    (void)unused, (void)before;
    while (pause() != 0)
        continue;
    return 0;
}

static void start(const char *selector, const char *bundle)
{
    falx_device *cpu;
    MUST(falx_device_select, selector, &device);
    MUST(falx_device_select, "native_cpu", &cpu);
    MUST(falx_queue_create, NULL, device, 0, &queue);
    MUST(falx_queue_create, NULL, cpu, 0, &cpu_queue);
    MUST(falx_event_create, CALL(falx_queue_context, queue), FALX_EVENT_PROFILING, &event);
    MUST(falx_program_open, NULL, device, bundle, NULL, &program);
    MUST(falx_program_get_kernel, program, "slow_store", &kernel);
    MUST(falx_malloc, NULL, device, FALX_MEMORY_DEVICE, sizeof *cell, (void **)&cell);
}

/* Keeps every kind of library thread busy for some milliseconds. */
static void enqueue_work(void)
{
    const falx_arg args[] = {falx_arg_pointer(cell), falx_arg_int(1), falx_arg_int(20000)};
    for (int i = 0; i < 100; i++) {
        MUST(falx_enqueue_kernel, queue, kernel, &(falx_range){.dims = 1, .global = {1}}, args, 3,
             &(falx_order){.signal = event});
        MUST(falx_enqueue_wait_event, cpu_queue, event);
        MUST(falx_enqueue_host_task, queue, return_at_once, NULL, NULL);
    }
}

static int check_forked_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        bool refused = CALL(falx_queue_wait, queue) == FALX_ERROR_INVALID &&
                       CALL(falx_device_select, NULL, &device) == FALX_ERROR_INVALID &&
                       strstr(CALL(falx_last_error, ), "forked");
        release_all();
        _exit(refused ? 0 : 1);
    }
    int ended = 1;
    waitpid(child, &ended, 0);
    MUST(falx_queue_wait, queue);
    return ended != 0;
}

int main(int argc, char **argv)
{
    if (argc != 5 || !(library = dlopen(argv[3], RTLD_NOW)))
        return 2;
    const char *way = argv[1];
    /* Before any driver registers its handlers, so this runs after them. */
    if (strcmp(way, "atexit") == 0)
        atexit(release_all);
    start(argv[2], argv[4]);
    enqueue_work();
    /* A different moment in each run. */
    usleep((unsigned)getpid() % 20 * 100);

    if (strcmp(way, "fork") == 0)
        return check_forked_child();
    if (strcmp(way, "pending") == 0) {
        MUST(falx_enqueue_host_task, cpu_queue, never_return, NULL, NULL);
        MUST(falx_enqueue_host_task, cpu_queue, return_at_once, NULL, NULL);
    }
    if (strcmp(way, "dlclose") == 0) {
        release_all();
        dlclose(library);
        usleep(5000);
    }
    return 0;
}
