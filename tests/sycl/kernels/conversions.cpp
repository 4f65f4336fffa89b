/* half, bfloat16, and conversions in each rounding mode, against arithmetic in long double. */
#include "expectations.hpp"

#include <cmath>
#include <random>
#include <sstream>

using sycl::half, sycl::rounding_mode, sycl::ext::oneapi::bfloat16;

struct format {
    int digits, max_exponent;
};
template <typename T>
constexpr format format_of = {std::numeric_limits<T>::digits, std::numeric_limits<T>::max_exponent};
template <>
constexpr format format_of<half> = {11, 16};
template <>
constexpr format format_of<bfloat16> = {8, 128};

static long double to_integer(long double x, rounding_mode mode)
{
    switch (mode) {
    case rounding_mode::rtz: return std::trunc(x);
    case rounding_mode::rtp: return std::ceil(x);
    case rounding_mode::rtn: return std::floor(x);
    default: return std::rint(x);
    }
}

static long double to_format(long double x, format to, rounding_mode mode)
{
    if (x == 0 || !std::isfinite(x))
        return x;
    const int unit = std::max(std::ilogb(x), 2 - to.max_exponent) + 1 - to.digits;
    const long double rounded = std::ldexp(to_integer(std::ldexp(x, -unit), mode), unit);
    const long double largest = std::ldexp(1 - std::ldexp(1.0L, -to.digits), to.max_exponent);
    if (std::fabs(rounded) <= largest)
        return rounded;
    const bool stops = std::fabs(to_integer(std::copysign(0.75L, x), mode)) == 0;
    return std::copysign(stops ? largest : HUGE_VALL, x);
}

static bool are_same(long double x, long double y)
{
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
}

template <typename From, typename Function>
static auto map_in_kernel(const std::vector<From> &inputs, Function function)
{
    sycl::queue queue = kernel_queue();
    device_array<From> from(queue, inputs.size());
    device_array<std::invoke_result_t<Function, From>> to(queue, inputs.size());
    queue.copy(inputs.data(), from.data(), inputs.size());
    queue.parallel_for(inputs.size(), [=, in = from.data(), out = to.data()](size_t i) {
        out[i] = function(in[i]);
    });
    return to.read();
}

/* Numbers of few and of many digits, so that ties and their neighbours are common. */
template <typename T>
static std::vector<T> samples(int least_exponent, int most_exponent)
{
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
    std::vector<T> all{0, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
    for (int i = 0; i < 20000; i++) {
        const std::uint64_t digits = (random() | 1ULL << 63) & ~0ULL << random() % 64;
        const int exponent = least_exponent + i % (most_exponent - least_exponent);
        const long double x =
            std::ldexp(digits + (1.0L * (i % 3) - 1) * (1U << i % 13), exponent - 64);
        all.push_back(static_cast<T>(std::is_signed_v<T> && random() % 2 ? -x : x));
    }
    return all;
}

template <typename To, typename From>
static void check_modes(const std::vector<From> &inputs)
{
    constexpr rounding_mode modes[] = {rounding_mode::rte, rounding_mode::rtz, rounding_mode::rtp,
                                       rounding_mode::rtn, rounding_mode::rte};
    const auto results = map_in_kernel(inputs, [](From x) {
        const sycl::vec<From, 1> v{x};
        return sycl::marray<To, 5>(v.template convert<To, rounding_mode::rte>()[0],
                                   v.template convert<To, rounding_mode::rtz>()[0],
                                   v.template convert<To, rounding_mode::rtp>()[0],
                                   v.template convert<To, rounding_mode::rtn>()[0],
                                   v.template convert<To>()[0]);
    });
    for (size_t i = 0; i < inputs.size(); i++)
        for (size_t m = 0; m < 5; m++) {
            const auto x = static_cast<long double>(inputs[i]);
            const auto got = static_cast<long double>(results[i][m]);
            CHECK(std::is_integral_v<To> ? got == to_integer(x, modes[m])
                                         : are_same(got, to_format(x, format_of<To>, modes[m])));
        }
}

TEST(conversions_round_as_asked)
{
    std::vector<float> floats = samples<float>(-30, 20);
    floats.insert(floats.end(), {-0.0F, INFINITY, -INFINITY, NAN, 65519.996F, 65520.0F, 1e-40F});
    check_modes<half>(floats);
    check_modes<bfloat16>(floats);
    check_modes<half>(samples<double>(-30, 20));
    check_modes<float>(samples<double>(-155, 135));
    check_modes<half>(samples<int>(1, 20));
    check_modes<float>(samples<int>(1, 31));
    check_modes<float>(samples<std::uint64_t>(1, 64));
    check_modes<double>(samples<std::int64_t>(1, 63));

    floats = samples<float>(-3, 30);
    floats.erase(floats.begin() + 1, floats.begin() + 3);
    check_modes<int>(floats);
    check_modes<long long>(std::vector<double>{-2.5, -0.5, 1.5, 2.5, 2.75, 0x1p51 + 0.5, -0x1p63});
}

template <typename T>
static void check_every_value()
{
    constexpr format own = format_of<T>;
    std::vector<sycl::vec<T, 2>> pairs;
    pairs.reserve(0x10000);
    for (unsigned bits = 0; bits < 0x10000; bits++)
        pairs.emplace_back(sycl::bit_cast<T>(static_cast<std::uint16_t>(bits)),
                           sycl::bit_cast<T>(static_cast<std::uint16_t>(bits * 40503)));
    const auto results = map_in_kernel(pairs, [](sycl::vec<T, 2> v) {
        return sycl::marray<float, 6>(v[0], v[0] + v[1], v[0] - v[1], (v * v[1])[0], v[0] / v[1],
                                      -v[0]);
    });
    for (int bits = 0; bits < 0x10000; bits++) {
        const int unit = 1 << (own.digits - 1), exponent = (bits & 0x7fff) / unit,
                  fraction = bits % unit;
        long double x = std::ldexp(1.0L * fraction + (exponent ? unit : 0),
                                   std::max(exponent, 1) - own.max_exponent - own.digits + 2);
        if (exponent == 2 * own.max_exponent - 1)
            x = fraction ? NAN : INFINITY;
        x = bits & 0x8000 ? -x : x;
        const long double y = static_cast<float>(pairs[static_cast<size_t>(bits)][1]);
        const float *got = results[static_cast<size_t>(bits)].begin();
        for (const long double exact : {x, x + y, x - y, x * y, x / y, -x})
            CHECK(are_same(*got++, to_format(exact, own, rounding_mode::rte)));
    }
}

TEST(every_half_and_bfloat16_has_its_value_and_exact_arithmetic)
{
    check_every_value<half>();
    check_every_value<bfloat16>();
}

TEST(narrow_types_mix_with_other_numbers)
{
    static_assert(std::is_same_v<decltype(2 * half()), half> && half(3) / 2 == 1.5);
    static_assert(std::is_same_v<decltype(half() * 2.0F), float>);
    static_assert(std::is_same_v<decltype(1.0 - half()), double>);
    static_assert(std::is_same_v<decltype(2.0 * bfloat16() * half()), bfloat16>);
    expect_in_kernel([](int one) {
        half h = one;
        h += 0.5;
        h *= 2U;
        float f = 1;
        f += h++;
        EXPECT(f == 4 && h == 4 && h > 3.5 && 5 > h && h - h == 0 && std::sqrt(h) == 2);
        bfloat16 b = h;
        b /= 3;
        EXPECT(b == 1.3359375 && b < h && static_cast<half>(b) == b && static_cast<int>(-b) == -1);
        EXPECT(syclex::fma(b, b, -b) == 0.44921875 && syclex::sqrt(bfloat16(h)) == 2);
        EXPECT(holds(syclex::fmax(sycl::marray<bfloat16, 2>(b, 7), sycl::marray<bfloat16, 2>(h)), 4,
                     7));
        /* The product is a tie, which only the tiny addend breaks. */
        EXPECT(sycl::fma(half(683 * one), half(3), half(0x1p-24)) == 2050);
        return 0;
    });
}

TEST(halves_have_limits_a_hash_and_text)
{
    using limits = std::numeric_limits<half>;
    static_assert(limits::max() == 65504 && limits::lowest() == -65504 && limits::min() == 0x1p-14);
    static_assert(limits::epsilon() == 0x1p-10 && limits::denorm_min() == 0x1p-24);
    static_assert(limits::digits10 == 3 && limits::max_digits10 == 5 &&
                  limits::min_exponent == -13);
    static_assert(limits::min_exponent10 == -4 && limits::max_exponent10 == 4);
    CHECK(std::isinf(limits::infinity()) && std::isnan(limits::quiet_NaN()));
    CHECK(std::numeric_limits<bfloat16>::max() == 0x1.fep127F);

    const std::hash<half> hash;
    CHECK(hash(0.0F) == hash(-0.0F) && hash(1.0F) != hash(2.0F));

    std::stringstream text;
    half read = 0;
    text << half(0.1F);
    text >> read;
    CHECK(text.str() == "0.0999756" && read == half(0.1F));
}
