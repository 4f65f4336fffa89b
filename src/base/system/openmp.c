#include "base/system/openmp.h"

#include "base/data/buffer.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

static fx_core_set at_load;

/* GNU's runtime binds in its own constructor. libfalx.so is linked to be initialised before every
 * other library, libc included, so this does nothing but ask the kernel. */
__attribute__((constructor)) static void note_cores_at_load(void)
{
    syscall(SYS_sched_getaffinity, getpid(), sizeof at_load, at_load.bits);
}

static bool binding_is_asked_for(void)
{
    static const char *const variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                            "KMP_AFFINITY"};
    for (size_t i = 0; i < FX_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value && strcasecmp(value, "false") != 0)
            return true;
    }
    return false;
}

static void add(fx_core_set *cores, const fx_core_set *more)
{
    CPU_OR_S(sizeof *cores, cores->bits, cores->bits, more->bits);
}

static void add_cores_of_threads(fx_core_set *cores)
{
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        fx_core_set own;
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && sched_getaffinity(thread, sizeof own, own.bits) == 0)
            add(cores, &own);
    }
    if (threads)
        closedir(threads);
}

static void add_places(void *runtime, fx_core_set *cores)
{
    int (*count_places)(void), (*count_cores)(int place);
    void (*list_cores)(int place, int *ids);
    *(void **)&count_places = dlsym(runtime, "omp_get_num_places");
    *(void **)&count_cores = dlsym(runtime, "omp_get_place_num_procs");
    *(void **)&list_cores = dlsym(runtime, "omp_get_place_proc_ids");
    /* LLVM's and Intel's, also under GNU's name, would answer by binding the caller. */
    if (!count_places || !count_cores || !list_cores || dlsym(runtime, "__kmpc_fork_call"))
        return;
    int *ids = calloc(FX_MAX_CORES, sizeof *ids);
    for (int place = 0; ids && place < count_places(); place++) {
        list_cores(place, ids);
        for (int i = 0; i < count_cores(place); i++)
            CPU_SET_S((size_t)ids[i], sizeof *cores, cores->bits);
    }
    free(ids);
}

/* By name, as Python's packages load private copies. */
static int list_gnu_runtime(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (strstr(library->dlpi_name, "libgomp"))
        fx_buffer_append(paths, library->dlpi_name, strlen(library->dlpi_name) + 1);
    return 0;
}

/* The last two sources are for a falx that was loaded after the binding. */
void fx_add_cores_hidden_by_openmp(fx_core_set *cores)
{
    if (!binding_is_asked_for())
        return;
    add(cores, &at_load);
    add_cores_of_threads(cores);
    fx_buffer paths = {0};
    dl_iterate_phdr(list_gnu_runtime, &paths);
    for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1) {
        void *runtime = dlopen(paths.data + at, RTLD_LAZY | RTLD_NOLOAD);
        if (runtime) {
            add_places(runtime, cores);
            dlclose(runtime);
        }
    }
    fx_buffer_free(&paths);
}
