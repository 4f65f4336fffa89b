/* vec, swizzles, marray and span. */
#define SYCL_SIMPLE_SWIZZLES
#include "expectations.hpp"

#include <complex>
#include <optional>
#include <tuple>
#include <variant>

using sycl::float2, sycl::float3, sycl::float4, sycl::half, sycl::int2, sycl::int4;

template <typename T, size_t Size, size_t Alignment = Size>
constexpr bool is_laid_out = sizeof(T) == Size && alignof(T) == Alignment &&
                             std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T>;
static_assert(is_laid_out<float3, 16> && is_laid_out<sycl::half2, 4> &&
              is_laid_out<sycl::uchar3, 4>);
static_assert(is_laid_out<sycl::double16, 128, 64> && is_laid_out<sycl::mfloat3, 12, 4>);
static_assert(is_laid_out<sycl::marray<float2, 3>, 24, 8>);

TEST(vecs_are_made_from_scalars_and_each_other)
{
    static constexpr int4 constant{1, int2(2), 3};
    static_assert(constant[2] == 2 && constant[3] == 3);
    expect_in_kernel([](int one) {
        const float2 pair{one, 2.5};
        float4 v{0, pair, pair.y()};
        EXPECT(holds(v, 0, 1, 2.5, 2.5) && holds(float3(v.z()), 2.5, 2.5, 2.5));
        EXPECT(holds(sycl::float8(v.hi(), v, pair), 2.5, 2.5, 0, 1, 2.5, 2.5, 1, 2.5));
        EXPECT(holds(sycl::vec{one, 7}, 1, 7) && holds(int2{}, 0, 0));
        v = {one, 2, 3, 4};
        EXPECT(holds(v, 1, 2, 3, 4) && holds(v = one, 1, 1, 1, 1) && holds(v = {0}, 0, 0, 0, 0));
        EXPECT(v.size() == 4 && float3::byte_size() == 16 && constant[one] == 2);

        union {
            sycl::uint2 words;
            sycl::uchar8 bytes;
        } both;
        both.words = sycl::uint2(0x04030201U * static_cast<unsigned>(one), 0);
        EXPECT(holds(both.words.as<sycl::uchar8>().lo(), 1, 2, 3, 4));
        EXPECT(pair.as<int2>().x() == 0x3f800000);

        sycl::vec<float, 1> single = pair.y();
        double total = single;
        total += single * 2;
        EXPECT(total == 7.5 && single > 2 &&
               static_cast<float>(sycl::vec<half, 1>(single[0])) == 2.5);
        return 0;
    });
}

TEST(vecs_compute_element_by_element)
{
    expect_in_kernel([](int one) {
        float4 v{one, 2, 3, 4};
        EXPECT(holds(2 * v - v / 0.5 + -v, -1, -2, -3, -4) && holds(12 / +v, 12, 6, 4, 3));
        EXPECT(holds(v > 2, 0, 0, -1, -1) && holds(v == v.wyzx(), 0, -1, -1, 0));
        EXPECT(holds(!(v - 1), -1, 0, 0, 0) && holds(v - 1 && v - 4, 0, -1, -1, 0));
        static_assert(std::is_same_v<decltype(sycl::double2() < 1), sycl::long2>);
        EXPECT(holds(v++, 1, 2, 3, 4) && holds(--v *= v, 1, 4, 9, 16));
        EXPECT(holds(v -= {one, 2, 3, 4.5}, 0, 2, 6, 11.5));

        int4 n{one, -6, 7, 8};
        EXPECT(holds(n % 4, 1, -2, 3, 0) && holds(n >> 1, 0, -3, 3, 4) && holds(~n, -2, 5, -8, -9));
        EXPECT((~sycl::marray<bool, 2>(true, false))[0]);
        EXPECT(holds((n & 3) | (16 << (n & 1)), 33, 18, 35, 16) && holds(n ^= 1, 0, -5, 6, 9));
        EXPECT(holds(sycl::uchar2(200, one) * 2, 144, 2));

        const sycl::half4 h{one, 0.5, 2048, -3};
        EXPECT(holds(h + 1, 2, 1.5, 2048, -2) && holds(h * h.x() - h / 2, 0.5, 0.25, 1024, -1.5));
        EXPECT(holds(sycl::fma(h.lo(), h.lo(), h.hi()), 2048, -2.75) && holds(h < 1, 0, -1, 0, -1));
        return 0;
    });
}

TEST(components_and_swizzles_refer_to_their_vec)
{
    expect_in_kernel([](int one) {
        int4 v{one, 2, 3, 4};
        int &first = v.x();
        first += 4;
        std::swap(v.g(), v.s3());
        EXPECT(holds(v, 5, 4, 3, 2) && std::max(v.x(), v.y()) == 5);
        v.swizzle<sycl::elem::w, 2, 1, 0>() = v;
        v.lo() += v.hi();
        EXPECT(holds(v, 6, 8, 4, 5) && holds(v.even() * v.odd(), 48, 20));
        v.xy() = v.yx();
        v.hi().y()++;
        ++v.wzyx().hi();
        EXPECT(holds(v, 9, 7, 4, 6) && holds(v.bbr().convert<float>() / 2, 2, 2, 4.5));
        const int picked = v.swizzle<1>();
        EXPECT(picked == 7 && holds(v.swizzle<2>() * v, 36, 28, 16, 24));

        sycl::int3 three{one, 2, 3};
        three.odd() = int2(8, 9);
        EXPECT(holds(three, 1, 8, 3) && three.hi().x() == 3);

        int memory[] = {0, one, 2, 3, 4, 5};
        three.load(1, memory);
        v.lo().store(1, sycl::private_ptr<int>(memory));
        EXPECT(holds(three, 3, 4, 5) && memory[1] == 1 && memory[2] == 9 && memory[3] == 7);
        return 0;
    });
}

TEST(vecs_move_through_global_memory)
{
    sycl::queue queue = kernel_queue();
    device_array<float4> points(queue, 100);
    device_array<sycl::half2> halves(queue, 100);
    const float3 offset{10, 20, 30};
    queue.parallel_for(100, [=, p = points.data()](size_t i) { p[i] = {offset + i, i}; });
    queue.parallel_for(100, [p = points.data(), h = halves.data()](size_t i) {
        p[i].xy() *= 2;
        h[i] = p[i].odd().convert<half>();
        h[i] += h[i];
    });
    float i = 0;
    for (const sycl::half2 &pair : halves.read()) {
        CHECK(holds(pair, 80 + 4 * i, 2 * i));
        i++;
    }
}

TEST(marrays_have_any_size_and_compare_to_bools)
{
    expect_in_kernel([](int one) {
        const sycl::marray pair{one, 2};
        sycl::marray<int, 5> m{pair, 3, pair};
        EXPECT(holds(m * 2 - 1, 1, 3, 5, 1, 3) && holds(m > 1, false, true, true, false, true));
        EXPECT(holds(m <<= 1, 2, 4, 6, 2, 4) && holds(m = 7, 7, 7, 7, 7, 7));
        EXPECT(holds(sycl::mfloat2(), 0, 0) && sycl::marray<int, 1>(one) + 1 == 2);
        int total = 0;
        for (const int each : sycl::marray<int, 40>(one) * 3)
            total += each;
        EXPECT(total == 120);
        return 0;
    });
    const sycl::marray<std::complex<float>, 2> roots{std::complex<float>(0, 1), 2.0F};
    CHECK((roots * roots)[0] == -1.0F && (roots * roots)[1] == 4.0F);
}

TEST(spans_show_arrays_and_their_parts)
{
    expect_in_kernel([](int one) {
        int numbers[] = {one, 2, 3, 4};
        const sycl::span all{numbers};
        static_assert(all.extent == 4 && decltype(all.subspan<1>())::extent == 3);
        all.last(2).front() = 9;
        EXPECT(holds(all.subspan<1>(), 2, 9, 4) && holds(all.first<2>(), 1, 2));
        EXPECT(sycl::as_bytes(all).size() == 16 && *all.rbegin() == 4);
        EXPECT(holds(sycl::span<const int>(numbers + 1, numbers + 3), 2, 9));
        return 0;
    });
    const std::vector<int> numbers{5, 6};
    CHECK(holds(sycl::span<const int>(numbers), 5, 6) && sycl::span<int>().empty());
    static_assert(!std::is_convertible_v<const std::vector<int> &, sycl::span<int>>);
}

struct vouched_for {
    vouched_for(const vouched_for &);
};
template <>
struct sycl::is_device_copyable<vouched_for> : std::true_type {
};
static_assert(sycl::is_device_copyable_v<const std::tuple<std::optional<vouched_for>, float4>>);
static_assert(sycl::is_device_copyable_v<std::variant<std::array<vouched_for, 2>, int>>);
static_assert(!sycl::is_device_copyable_v<std::pair<int, std::string>>);
static_assert(!sycl::is_device_copyable_v<std::unique_ptr<int>>);
