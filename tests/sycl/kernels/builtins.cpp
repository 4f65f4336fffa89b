/* The built-in functions. */
#include "expectations.hpp"

#include <algorithm>
#include <cmath>
#include <random>

using sycl::float2, sycl::float3, sycl::half, sycl::int2;

constexpr long double pi = 3.14159265358979323846264338327950288L;

/* A call, its bound in ulp, and its value. x lies in (-1, 1), and y in (1, 5). */
// clang-format off
#define MATHS(F) \
    F(sin(y), 4, sinl(y)) F(cos(y), 4, cosl(y)) F(tan(x), 5, tanl(x)) \
    F(asin(x), 4, asinl(x)) F(acos(x), 4, acosl(x)) F(atan(y), 5, atanl(y)) \
    F(sinpi(x), 4, sinl(pi * x)) F(cospi(y), 4, cospil(y)) F(tanpi(x), 6, sinl(pi * x) / cospil(x)) \
    F(asinpi(x), 5, asinl(x) / pi) F(acospi(x), 5, acosl(x) / pi) F(atanpi(y), 5, atanl(y) / pi) \
    F(atan2(y, x), 6, atan2l(y, x)) F(atan2pi(y, x), 6, atan2l(y, x) / pi) \
    F(sinh(y), 4, sinhl(y)) F(cosh(y), 4, coshl(y)) F(tanh(x), 5, tanhl(x)) \
    F(asinh(y), 4, asinhl(y)) F(acosh(y), 4, acoshl(y)) F(atanh(x), 5, atanhl(x)) \
    F(exp(y), 3, expl(y)) F(exp2(y), 3, exp2l(y)) F(exp10(x), 3, powl(10, x)) F(expm1(x), 3, expm1l(x)) \
    F(log(y), 3, logl(y)) F(log2(y), 3, log2l(y)) F(log10(y), 3, log10l(y)) F(log1p(x), 2, log1pl(x)) \
    F(logb(x), 0, logbl(x)) F(ilogb(x), 0, ilogbl(x)) F(ldexp(x, 3), 0, 8 * x) \
    F(sqrt(y), 3, sqrtl(y)) F(rsqrt(y), 2, 1 / sqrtl(y)) F(cbrt(x), 2, cbrtl(x)) \
    F(pow(y, x), 16, powl(y, x)) F(powr(y, x), 16, powl(y, x)) F(rootn(x, -3), 16, 1 / cbrtl(x)) \
    F(pown(x, 7), 16, powl(x, 7)) F(pown(y, -2), 16, powl(y, -2)) F(hypot(x, y), 4, hypotl(x, y)) \
    F(erf(x), 16, erfl(x)) F(erfc(y), 16, erfcl(y)) F(tgamma(y), 16, tgammal(y)) \
    F(lgamma(x), 1024, lgammal(x)) \
    F(ceil(y), 0, ceill(y)) F(floor(x), 0, floorl(x)) F(rint(y), 0, rintl(y)) \
    F(round(y), 0, roundl(y)) F(trunc(y), 0, truncl(y)) \
    F(fmod(y, x), 0, fmodl(y, x)) F(remainder(y, x), 0, remainderl(y, x)) \
    F(fabs(x), 0, fabsl(x)) F(copysign(y, x), 0, copysignl(y, x)) F(fdim(y, x), 0.5, y - x) \
    F(fmax(x, y), 0, y) F(fmin(x, y), 0, x) F(maxmag(x, -y), 0, -y) F(minmag(x, -y), 0, x) \
    F(fma(x, y, y), 0.501, fmal(x, y, y)) F(mad(y, y, y), 2, y * y + y) \
    F(degrees(x), 2, x * 180 / pi) F(radians(y), 2, y * pi / 180)
#define NATIVE_MATHS(F) \
    F(native::sin(x), 8192, sinl(x)) F(native::cos(x), 8192, cosl(x)) F(native::tan(x), 8192, tanl(x)) \
    F(native::exp(y), 8192, expl(y)) F(native::exp2(y), 8192, exp2l(y)) \
    F(native::exp10(x), 8192, powl(10, x)) F(native::powr(y, x), 8192, powl(y, x)) \
    F(native::log(y), 8192, logl(y)) F(native::log2(y), 8192, log2l(y)) \
    F(native::log10(y), 8192, log10l(y)) F(native::divide(x, y), 8192, x / y) \
    F(native::recip(x), 8192, 1 / x) F(native::sqrt(y), 8192, sqrtl(y)) \
    F(native::rsqrt(y), 8192, 1 / sqrtl(y)) F(half_precision::log(y), 8192, logl(y)) \
    F(ext::oneapi::experimental::native::tanh(x), 8192, tanhl(x))
// clang-format on

static long double cospil(long double x)
{
    const long double nearest = floorl(x);
    return sinl(pi * (nearest + 0.5L - x)) * (fmodl(nearest, 2) == 0 ? 1 : -1);
}

template <typename T>
static void check_ulp(const char *call, T got, long double bound, long double exact)
{
    using limits = std::numeric_limits<T>;
    const int exponent = std::max(std::ilogb(exact), limits::min_exponent - 1);
    const long double error = fabsl(static_cast<long double>(got) - exact);
    check(error <= ldexpl(bound, exponent + 1 - limits::digits), call, __FILE__, __LINE__);
}

/* `compute` writes a row of results, which `compare` checks. */
template <typename T, typename Compute, typename Compare>
static void check_maths(Compute compute, Compare compare)
{
    constexpr size_t count = 50, row = 100;
    const auto x_of = [](size_t i) { return static_cast<T>((static_cast<float>(i) - 24.5F) / 32); };
    const auto y_of = [](size_t i) { return static_cast<T>(static_cast<float>(2 * i + 35) / 32); };
    sycl::queue queue = kernel_queue();
    device_array<T> table(queue, count * row);
    queue.single_task([=, to = table.data()] {
        for (size_t i = 0; i < count; i++)
            compute(x_of(i), y_of(i), to + i * row);
    });
    const std::vector<T> results = table.read();
    for (size_t i = 0; i < count; i++)
        compare(static_cast<long double>(x_of(i)), static_cast<long double>(y_of(i)),
                &results[i * row]);
}

#define COMPUTE(call, bound, exact) *to++ = static_cast<decltype(x)>(sycl::call);
#define COMPARE(call, bound, exact) check_ulp(#call, *got++, bound, exact);

TEST(maths_functions_keep_their_bounds)
{
    const auto compute = [](auto x, auto y, auto *to) { MATHS(COMPUTE) };
    const auto compare = [](long double x, long double y, const auto *got) { MATHS(COMPARE) };
    check_maths<float>(compute, compare);
    check_maths<double>(compute, compare);
    check_maths<half>(compute, compare);
    check_maths<float>(
        [](float x, float y, float *to) { NATIVE_MATHS(COMPUTE) },
        [](long double x, long double y, const float *got) { NATIVE_MATHS(COMPARE) });
}

TEST(maths_functions_have_their_special_values)
{
    expect_in_kernel([](int one) {
        const auto x = static_cast<float>(one);
        EXPECT(sycl::sinpi(-3 * x) == 0 && sycl::cospi(1e20 * x) == 1 &&
               sycl::tanpi(1.5F * x) == -INFINITY);
        EXPECT(sycl::isnan(sycl::powr(-x, 2)) && sycl::isnan(sycl::powr(x - 1, 0)));
        EXPECT(sycl::isnan(sycl::rootn(-x, 2)) && sycl::pown(NAN, one - 1) == 1);
        EXPECT(sycl::nextafter(x, 0) == 1 - 0x1p-24 &&
               sycl::nextafter(half(x - 1), -1) == -0x1p-24);
        EXPECT(sycl::isnan(sycl::nan(0U)) &&
               sycl::bit_cast<std::uint16_t>(sycl::nan(std::uint16_t{5})) == 0x7e05);
        EXPECT(sycl::log(-(x - 1)) == -INFINITY && sycl::log2(x * INFINITY) == INFINITY);
        EXPECT(sycl::isnan(sycl::log(-x)) && sycl::isnan(sycl::log10(x * NAN)));
        EXPECT(sycl::fmax(NAN, x) == 1 && sycl::clamp(NAN, x, 2.0F) == 1);
        return 0;
    });
}

TEST(second_results_go_through_pointers)
{
    expect_in_kernel([](int one) {
        const float2 v{-2.25 * one, INFINITY};
        float2 whole;
        int2 n;
        EXPECT(holds(sycl::fract(v, &whole), 0.75, 0) && holds(whole, -3, INFINITY));
        EXPECT(holds(sycl::modf(v, &whole), -0.25, 0) && holds(whole, -2, INFINITY));
        EXPECT(holds(sycl::frexp(v, &n), -0.5625, INFINITY) && holds(n, 2, 0));
        EXPECT(holds(sycl::ldexp(v, n), -9, INFINITY));
        EXPECT(holds(sycl::remquo(float2(-301, 250.5) * one, float2(3), &n), -1, -1.5) &&
               holds(n, -100, 84));
        sycl::lgamma_r(float2(-0.5, -1.5) * one, &n);
        EXPECT(holds(n, -1, 1));
        EXPECT(sycl::fract(1e-20F * v.x(), &whole.x()) == 1 - 0x1p-24);
        double cosine;
        const double sine = sycl::sincos(1.0 * one, sycl::private_ptr<double>(&cosine));
        EXPECT(std::fabs(sine - 0.8414709848078965) < 1e-15 &&
               std::fabs(cosine - 0.5403023058681397) < 1e-15);
        return 0;
    });
}

template <typename T>
static std::array<T, 14> integer_results(T a, T b, T c)
{
    using namespace sycl;
    return {sycl::abs(a), abs_diff(a, b), add_sat(a, b),   sub_sat(a, b),    hadd(a, b),
            rhadd(a, b),  mul_hi(a, b),   mad_hi(a, b, c), mad_sat(a, b, c), clz(a),
            ctz(a),       popcount(a),    rotate(a, b),    min(a, b)};
}

template <typename T>
static std::array<T, 14> exact_integer_results(__int128_t a, __int128_t b, __int128_t c)
{
    constexpr int width = 8 * sizeof(T);
    const auto cut = [](auto x) { return static_cast<T>(x); };
    const auto saturate = [](__int128_t x) {
        return static_cast<T>(std::clamp<__int128_t>(x, std::numeric_limits<T>::min(),
                                                     std::numeric_limits<T>::max()));
    };
    const __uint128_t product = static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b);
    const bool is_huge = std::is_unsigned_v<T> && product >> 126;
    int leading = width, trailing = width, ones = 0;
    __int128_t rotated = 0;
    for (int i = 0; i < width; i++)
        if (a >> i & 1) {
            leading = width - 1 - i;
            trailing = std::min(trailing, i);
            ones++;
            rotated |= __int128_t{1} << ((i + b) & (width - 1));
        }
    return {cut(a < 0 ? -a : a),
            cut(a < b ? b - a : a - b),
            saturate(a + b),
            saturate(a - b),
            cut((a + b) >> 1),
            cut((a + b + 1) >> 1),
            cut(product >> width),
            cut((product >> width) + static_cast<__uint128_t>(c)),
            is_huge ? cut(-1) : saturate(a * b + c),
            cut(leading),
            cut(trailing),
            cut(ones),
            cut(rotated),
            cut(a < b ? a : b)};
}

template <typename T>
static void check_integers()
{
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
    std::vector<T> inputs(3000);
    for (T &each : inputs) {
        const std::uint64_t bits = random() >> random() % 64 << random() % 2 * (8 * sizeof(T) - 1);
        each = static_cast<T>(random() % 2 ? bits : ~bits);
    }
    sycl::queue queue = kernel_queue();
    device_array<T> from(queue, inputs.size());
    device_array<std::array<T, 14>> to(queue, inputs.size() - 2);
    queue.copy(inputs.data(), from.data(), inputs.size());
    queue.parallel_for(inputs.size() - 2, [in = from.data(), out = to.data()](size_t i) {
        out[i] = integer_results(in[i], in[i + 1], in[i + 2]);
    });
    const T *in = inputs.data();
    for (const auto &results : to.read()) {
        CHECK(results == exact_integer_results<T>(in[0], in[1], in[2]));
        in++;
    }
}

TEST(integer_functions_agree_with_wider_arithmetic)
{
    check_integers<std::int8_t>();
    check_integers<std::uint16_t>();
    check_integers<int>();
    check_integers<unsigned>();
    check_integers<long long>();
    check_integers<std::uint64_t>();
    expect_in_kernel([](int one) {
        EXPECT(sycl::mul24(-4000 * one, 5000) == -20000000 && sycl::mad24(one, 3, 4) == 7);
        EXPECT(
            holds(sycl::upsample(sycl::short2(-one, 2), sycl::ushort2(1, 65535)), -65535, 0x2ffff));
        EXPECT(holds(sycl::clamp(sycl::int3(-5, one, 9), 0, 4), 0, 1, 4));
        EXPECT(sycl::ext::oneapi::dot_acc(-one, 0x010203ffU, 7) == 7 - 261);
        return 0;
    });
}

TEST(common_and_geometric_functions)
{
    expect_in_kernel([](int one) {
        const float3 p = float3(2, -3, 6) * one, q(1, 0, 2);
        EXPECT(holds(sycl::mix(p, q, 0.25F), 1.75, -2.25, 5) &&
               holds(sycl::step(2.0F, p), 1, 0, 1));
        EXPECT(holds(sycl::smoothstep(0.0F, 4.0F, p), 0.5, 0, 1) &&
               holds(sycl::max(p, q), 2, 0, 6));
        EXPECT(holds(sycl::sign(sycl::float4(p, NAN)), 1, -1, 1, 0));
        EXPECT(sycl::dot(p, q) == 14 && holds(sycl::cross(p, q), -6, 2, 3));
        EXPECT(holds(sycl::cross(sycl::float4(p, 9), sycl::float4(q, 9)), -6, 2, 3, 0));
        const auto is_near = [](float x, float exact) { return std::fabs(x / exact - 1) < 1e-5; };
        EXPECT(is_near(sycl::length(p), 7) && is_near(sycl::distance(p + q, q), 7));
        EXPECT(is_near(sycl::length(p * 1e30F), 7e30F) &&
               is_near(sycl::length(p * 1e-30F), 7e-30F));
        EXPECT(is_near(sycl::normalize(p).z(), 6.0F / 7) &&
               is_near(sycl::normalize(p * 1e30F).x(), 2.0F / 7));
        EXPECT(holds(sycl::normalize(p * 0), 0, 0, 0) && is_near(sycl::normalize(p / q).y(), -1));
        EXPECT(std::fabs(sycl::fast_distance(p + q, q) / 7 - 1) < 1e-3 &&
               std::fabs(sycl::fast_normalize(p).x() * 3.5F - 1) < 1e-3);
        EXPECT(sycl::length(sycl::half2(300 * one, 400)) == 500 && is_near(sycl::length(p.y()), 3));
        return 0;
    });
}

TEST(relational_functions_give_masks_for_vecs_and_bools_otherwise)
{
    expect_in_kernel([](int one) {
        const sycl::float4 v{-one, NAN, INFINITY, 1e-40};
        EXPECT(holds(sycl::isnan(v), 0, -1, 0, 0) && holds(sycl::isinf(v), 0, 0, -1, 0));
        EXPECT(holds(sycl::isfinite(v), -1, 0, 0, -1) && holds(sycl::isnormal(v), -1, 0, 0, 0));
        EXPECT(holds(sycl::signbit(v), -1, 0, 0, 0) && holds(sycl::isordered(v, v), -1, 0, -1, -1));
        EXPECT(holds(sycl::islessgreater(v, sycl::float4(-1)), 0, 0, -1, -1));
        EXPECT(holds(sycl::isnotequal(v, v), 0, -1, 0, 0) && !sycl::isnormal(half(1e-5F * v.x())));
        EXPECT(sycl::any(v < 0) == 1 && sycl::all(v < 0) == 0 && !sycl::any(int2(one)));
        const sycl::mfloat2 m{one, 3};
        EXPECT(holds(sycl::isless(m, sycl::mfloat2(2)), true, false) && sycl::all(m > 0));
        EXPECT(holds(sycl::select(m, -m, m > 2), 1, -3) && sycl::select(1, 2, one) == 2);
        EXPECT(holds(sycl::select(float2(1), float2(2), int2(one, -one)), 1, 2));
        EXPECT(sycl::bitselect(3.0F, v.x(), -0.0F) == -3);
        return 0;
    });
}

namespace own
{
template <typename T>
static int length(const T &)
{
    return 1;
}
static int operator*(float2, float2)
{
    return 2;
}
} // namespace own

TEST(calls_mix_types_and_yield_to_other_functions)
{
    static_assert(std::is_same_v<decltype(sycl::pow(2.0F, 2)), float>);
    static_assert(std::is_same_v<decltype(sycl::pow<double>(2, 2.0F)), double>);
    static_assert(std::is_same_v<decltype(sycl::native::exp(1.0)), float>);
    static_assert(std::is_same_v<decltype(sycl::fabs(float3().hi())), float2>);
    static_assert(sycl::max<long>(1, 2U) == 2);

    using namespace std;
    using namespace sycl;
    using namespace own;
    int exponent = 0;
    CHECK(sqrt(4.0F) + sqrt(4) + pow(2.0F, 2) + fma(1.0, 2, 3.0F) + ldexp(1.0F, 2L) == 17);
    CHECK(min(1, 2) + clamp(5.0, 1.0, 2.0) + abs(-3) + frexp(8, &exponent) + rsqrt(4.0) == 7);
    CHECK(!isnan(1.0F) && exp(half(0)) == 1 && holds(fmax(float2(1, 3), 2), 2, 3));
    CHECK(length(float2(3, 4)) == 1 && float2() * float2() == 2);
}
