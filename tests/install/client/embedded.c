#include "../common.h"
#include "scale_kernels.h"

int main(void)
{
    falx_device *device;
    falx_queue *queue;
    falx_program *program;
    falx_kernel *kernel;
    int result;
    check(falx_device_select("native_cpu", &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    check(falx_program_load(NULL, device, scale_kernels, sizeof scale_kernels, &program));
    check(falx_program_get_kernel(program, "scale", &kernel));
    const falx_arg args[] = {falx_arg_pointer(&result), falx_arg_int(10)};
    check(
        falx_enqueue_kernel(queue, kernel, &(falx_range){.dims = 1, .global = {1}}, args, 2, NULL));
    check(falx_queue_wait(queue));
    printf("%d\n", result);
}
