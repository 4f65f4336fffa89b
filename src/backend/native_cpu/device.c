/* Describes the host as a device. */
#include "backend/native_cpu/host/processor.h"
#include "backend/native_cpu/pool.h"

#include <time.h>
#include <unistd.h>

falx_status fx_cpu_load(const fx_platform_desc **platforms, size_t *count)
{
    static fx_device_desc device;
    static fx_platform_desc platform;
    static fx_cpu_pool pool;
    fx_cpu_pool_init(&pool, fx_allowed_cores(), fx_usable_cores(), false);
    struct timespec step = {.tv_nsec = 1};
    clock_getres(CLOCK_MONOTONIC, &step);
    device = (fx_device_desc){
        .info = {.type = FALX_DEVICE_CPU,
                 .vendor = "",
                 .driver_version = falx_version(),
                 .architecture = "",
                 .num_compute_units = pool.size,
                 .compute_unit_name = "logical core",
                 .max_work_group_size = FX_CPU_MAX_GROUP_SIZE,
                 .max_work_item_sizes = {FX_CPU_MAX_GROUP_SIZE, FX_CPU_MAX_GROUP_SIZE,
                                         FX_CPU_MAX_GROUP_SIZE},
                 .global_mem_size =
                     (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                 .local_mem_size = FX_CPU_LOCAL_BYTES,
                 .timer_resolution_ns = (double)step.tv_nsec,
                 .uuid = "",
                 .pci_address = "",
                 .sub_group_sizes = {4, 8, 16, 32},
                 .sub_group_size_count = 4,
                 .default_sub_group_size = 32,
                 .extensions = "",
                 .profile = ""},
        .aspects = FX_ASPECT(PER_EVENT_PROFILING) | FX_ASPECT(QUEUE_PROFILING) | FX_ASPECT(FP16) |
                   FX_ASPECT(FP64) | FX_ASPECT(ATOMIC64) | FX_ASPECT(USM_DEVICE) |
                   FX_ASPECT(USM_HOST) | FX_ASPECT(USM_SHARED) | FX_ASPECT(PARTITION) |
                   FX_ASPECT(USM_ATOMIC_HOST) | FX_ASPECT(USM_ATOMIC_SHARED) |
                   FX_ASPECT(USM_SYSTEM) | FX_ASPECT(FREE_MEMORY) | FX_ASPECT(IPC_MEMORY),
        .max_groups = {SIZE_MAX, SIZE_MAX, SIZE_MAX},
        .min_group_size = 1,
        .compile_target = "cpu",
        .native = &pool,
        .unlisted_sub_group_sizes = 1 + 64,
    };
    fx_cpu_identify(&device.info);
    platform = (fx_platform_desc){
        .info = {FALX_BACKEND_NATIVE_CPU, "falx native CPU", "falx", falx_version(), 1},
        .devices = &device,
    };
    *platforms = &platform;
    *count = 1;
    return FALX_OK;
}
