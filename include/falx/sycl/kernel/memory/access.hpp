/* The enumerations that describe an access to memory, under their present and older names. */
#pragma once

namespace sycl
{

enum class access_mode {
    read,
    write,
    read_write,
    discard_write,
    discard_read_write,
    atomic
};

enum class target {
    device,
    host_task,
    constant_buffer,
    local,
    host_buffer,
    image, /* no accessor has one of these three */
    host_image,
    image_array,
    global_buffer = device
};

namespace access
{

using mode = access_mode;
using sycl::target;

enum class address_space {
    global_space,
    local_space,
    constant_space,
    private_space,
    generic_space
};

enum class decorated {
    no,
    yes,
    legacy
};

enum class fence_space {
    local_space,
    global_space,
    global_and_local
};

enum class placeholder {
    false_t,
    true_t
};

} // namespace access
} // namespace sycl
