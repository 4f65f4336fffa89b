/* The device pass reads a file whose host code has the processor's own vectors. */
#include "expectations.hpp"

#if defined(__aarch64__)
#include <arm_acle.h>
#include <arm_fp16.h>
#include <arm_neon.h>
#include <arm_sve.h>

static uint64_t add_lanes(uint64x2_t both)
{
    return vaddvq_u64(both);
}

static uint64_t twice(uint64_t value)
{
    return add_lanes(vdupq_n_u64(value));
}
#else
#include <emmintrin.h>

static uint64_t twice(uint64_t value)
{
    const __m128i vector = _mm_cvtsi64_si128(static_cast<long long>(value));
    return static_cast<uint64_t>(_mm_cvtsi128_si64(_mm_slli_epi64(vector, 1)));
}
#endif

TEST(the_host_uses_intrinsics_beside_a_kernel)
{
    sycl::queue queue = kernel_queue();
    uint64_t *out = sycl::malloc_device<uint64_t>(1, queue), result = 0;
    const uint64_t doubled = twice(21);
    queue.single_task([=] { *out = doubled + 1; });
    queue.copy(out, &result, 1).wait();
    sycl::free(out, queue);
    CHECK(result == 43);
}
