/* Contexts, memory, programs and kernels. */
#include "stand_in_cl.h"

#include <stdlib.h>
#include <string.h>

struct _cl_program { // NOLINT(bugprone-reserved-identifier): the header's own name
    object base;
    cl_context context;
    bool is_built, has_offsets;
};

void *new_cl_object(size_t size)
{
    object *made = new_object(size);
    *made = (object){&dispatch, 1};
    return made;
}

bool drop(object *counted)
{
    REQUIRE(counted->references > 0);
    return --counted->references == 0;
}

bool has_device(cl_context context, cl_device_id device)
{
    REQUIRE(context->base.references > 0);
    for (size_t i = 0; i < FX_COUNT(context->devices); i++)
        if (context->devices[i] == device)
            return true;
    return false;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *result)
{
    ENTER_CREATE(result);
    (void)properties, (void)notify, (void)data;
    cl_context context = new_cl_object(sizeof *context);
    REQUIRE(count <= FX_COUNT(context->devices));
    for (size_t i = 0; i < count; i++)
        context->devices[i] = devices[i];
    counts.contexts++;
    return context;
}

static cl_int retain_context(cl_context context)
{
    ENTER();
    REQUIRE(context->base.references++ > 0);
    return CL_SUCCESS;
}

static cl_int release_context(cl_context context)
{
    LOCK();
    counts.contexts -= drop(&context->base);
    return CL_SUCCESS;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *result)
{
    ENTER_CREATE(result);
    REQUIRE(flags == CL_MEM_READ_WRITE && !host && context->base.references > 0);
    cl_mem buffer = new_cl_object(sizeof *buffer);
    *buffer = (struct _cl_mem){buffer->base, context, NULL,
                               allocate(bytes, FALX_MEMORY_DEVICE, context, 0), bytes};
    return buffer;
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *result)
{
    ENTER_CREATE(result);
    const cl_buffer_region *region = info;
    REQUIRE(flags == CL_MEM_READ_WRITE && type == CL_BUFFER_CREATE_TYPE_REGION && !parent->parent);
    REQUIRE(region->origin % SUB_BUFFER_ALIGNMENT == 0);
    REQUIRE(region->size > 0 && region->origin + region->size <= parent->bytes);
    cl_mem buffer = new_cl_object(sizeof *buffer);
    *buffer = (struct _cl_mem){buffer->base, parent->context, parent,
                               parent->start + region->origin, region->size};
    parent->base.references++;
    return buffer;
}

void drop_buffer(cl_mem buffer)
{
    while (buffer && drop(&buffer->base)) {
        if (!buffer->parent)
            deallocate(buffer->start);
        buffer = buffer->parent;
    }
}

static cl_int release_buffer(cl_mem buffer)
{
    LOCK();
    drop_buffer(buffer);
    return CL_SUCCESS;
}

static const uintptr_t top_byte = (uintptr_t)0xff << 56;

// NOLINTBEGIN(performance-no-int-to-ptr): the addresses are made up.
void *behind(const void *pointer)
{
    return (void *)((uintptr_t)pointer & ~top_byte);
}

static void *allocate_usm(cl_context context, falx_memory_kind kind, size_t bytes, cl_int *result)
{
    ENTER_CREATE(result);
    REQUIRE(!context->devices[0]->is_cpu);
    bool is_high = kind == FALX_MEMORY_DEVICE && setting("STAND_IN_CL_HIGH_ADDRESSES", 0);
    return (void *)((uintptr_t)allocate(bytes, kind, context, 0) | (is_high ? top_byte : 0));
}
// NOLINTEND(performance-no-int-to-ptr)

static void *allocate_host(cl_context context, const cl_ulong *properties, size_t bytes,
                           cl_uint alignment, cl_int *result)
{
    REQUIRE(!properties && alignment <= 128);
    return allocate_usm(context, FALX_MEMORY_HOST, bytes, result);
}

static void *allocate_on_device(cl_context context, cl_device_id device, const cl_ulong *properties,
                                size_t bytes, cl_uint alignment, cl_int *result)
{
    REQUIRE(!properties && alignment <= 128 && device);
    return allocate_usm(context, FALX_MEMORY_DEVICE, bytes, result);
}

static void *allocate_shared(cl_context context, cl_device_id device, const cl_ulong *properties,
                             size_t bytes, cl_uint alignment, cl_int *result)
{
    REQUIRE(!properties && alignment <= 128 && device);
    return allocate_usm(context, FALX_MEMORY_SHARED, bytes, result);
}

static cl_int free_usm(cl_context context, void *pointer)
{
    LOCK();
    pointer = behind(pointer);
    REQUIRE(allocation_of(pointer) && allocation_of(pointer)->context == context);
    deallocate(pointer);
    return CL_SUCCESS;
}

static cl_program create_program(cl_context context, cl_uint count, const char **parts,
                                 const size_t *lengths, cl_int *result)
{
    ENTER_CREATE(result);
    REQUIRE(count > 0 && !lengths && strstr(parts[0], "kernel"));
    cl_program program = new_cl_object(sizeof *program);
    program->context = context;
    program->has_offsets = strstr(parts[count - 1], "falx_with_offsets_") != NULL;
    counts.modules++;
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    ENTER();
    REQUIRE(count == 1 && has_device(program->context, *devices) && options && !notify && !data);
    program->is_built = true;
    return CL_SUCCESS;
}

static cl_int release_program(cl_program program)
{
    LOCK();
    counts.modules -= drop(&program->base);
    return CL_SUCCESS;
}

/* An entry with offsets is known by its position in the tests' main bundle. */
static cl_kernel create_kernel(cl_program program, const char *name, cl_int *result)
{
    ENTER_CREATE(result);
    REQUIRE(program->is_built && program->base.references > 0);
    cl_kernel kernel = new_cl_object(sizeof *kernel);
    kernel->context = program->context;
    kernel->takes_offsets = program->has_offsets;
    if (program->has_offsets)
        name =
            bundled_image(FX_IMAGE_OF_HOST)->kernels[strtol(strrchr(name, '_') + 1, NULL, 10)].name;
    kernel->bound.twin = find_twin(name);
    REQUIRE(kernel->bound.twin.signature);
    return kernel;
}

static cl_int release_kernel(cl_kernel kernel)
{
    LOCK();
    drop(&kernel->base);
    return CL_SUCCESS;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info which,
                             size_t room, void *into, size_t *size)
{
    ENTER();
    REQUIRE(has_device(kernel->context, device));
    if (which == CL_KERNEL_WORK_GROUP_SIZE)
        return ANSWER(size_t, 512);
    REQUIRE(which == CL_KERNEL_LOCAL_MEM_SIZE);
    return ANSWER(cl_ulong, kernel->bound.twin.signature->local_bytes);
}

static cl_int set_argument(cl_kernel kernel, cl_uint position, size_t size, const void *value)
{
    ENTER();
    const fx_signature *signature = kernel->bound.twin.signature;
    size_t index = 0;
    for (; position > 0; index++, position--) {
        REQUIRE(index < signature->param_count);
        if (kernel->takes_offsets && signature->params[index].info.kind == FALX_PARAM_POINTER &&
            --position == 0) {
            REQUIRE(size == sizeof(cl_ulong));
            memcpy(&kernel->offsets[index], value, size);
            return CL_SUCCESS;
        }
    }
    bind_argument(&kernel->bound, index, size, value);
    if (signature->params[index].info.kind == FALX_PARAM_POINTER) {
        cl_mem buffer = kernel->buffers[index] = *(const cl_mem *)value;
        REQUIRE(!buffer ||
                (buffer->base.dispatch == &dispatch && buffer->context == kernel->context));
    }
    return CL_SUCCESS;
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    ENTER();
    pointer = behind(pointer);
    REQUIRE(allocation_of(pointer) && allocation_of(pointer)->context == kernel->context);
    bind_argument(&kernel->bound, index, sizeof pointer, (const void *)&pointer);
    kernel->buffers[index] = NULL;
    return CL_SUCCESS;
}

static cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info which, size_t size,
                                 const void *value)
{
    ENTER();
    REQUIRE(size == sizeof(cl_bool) && *(const cl_bool *)value);
    kernel->follows_pointers |= which == CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL;
    return CL_SUCCESS;
}

void list_object_functions(void)
{
    dispatch.clCreateContext = create_context;
    dispatch.clRetainContext = retain_context;
    dispatch.clReleaseContext = release_context;
    dispatch.clCreateBuffer = create_buffer;
    dispatch.clCreateSubBuffer = create_sub_buffer;
    dispatch.clReleaseMemObject = release_buffer;
    dispatch.clCreateProgramWithSource = create_program;
    dispatch.clBuildProgram = build_program;
    dispatch.clReleaseProgram = release_program;
    dispatch.clCreateKernel = create_kernel;
    dispatch.clReleaseKernel = release_kernel;
    dispatch.clGetKernelWorkGroupInfo = get_group_info;
    dispatch.clSetKernelArg = set_argument;
    dispatch.clSetKernelExecInfo = set_execution_info;
}

any_function *find_object_extension(const char *name)
{
    OFFER(clHostMemAllocINTEL, allocate_host);
    OFFER(clDeviceMemAllocINTEL, allocate_on_device);
    OFFER(clSharedMemAllocINTEL, allocate_shared);
    OFFER(clMemFreeINTEL, free_usm);
    OFFER(clSetKernelArgMemPointerINTEL, set_pointer);
    return NULL;
}
