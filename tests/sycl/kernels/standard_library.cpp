/* What kernels may use of the C and C++ libraries, against the host's own. */
#include "../check.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstring>
#include <optional>
#include <tuple>

namespace
{

/* Runs `function` for some x in (0, 1), on the device and on the host. */
template <typename T, typename Function>
void check_like_host(const Function &function)
{
    using results = decltype(function(T()));
    constexpr size_t count = 37;
    const auto argument = [](size_t i) { return static_cast<T>(i + 1) / 64; };
    sycl::queue queue(sizeof(T) == 8 ? device_with(sycl::aspect::fp64) : the_device(), in_order);
    device_array<results> out(queue, count);
    queue.parallel_for(count, [=, at = out.data()](size_t i) { at[i] = function(argument(i)); });
    const std::vector<results> got = out.read();
    for (size_t i = 0; i < count; i++) {
        const results expected = function(argument(i));
        for (size_t r = 0; r < expected.size(); r++)
            if (!(std::abs(got[i][r] - expected[r]) <=
                  32 * std::numeric_limits<T>::epsilon() * std::max<T>(std::abs(expected[r]), 1)))
                fail("result " + std::to_string(r) + " of " + std::to_string(argument(i)) + " is " +
                         std::to_string(got[i][r]) + ", not " + std::to_string(expected[r]),
                     __FILE__, __LINE__);
    }
}

template <typename T, typename... Values>
std::array<T, sizeof...(Values)> all_of(Values... values)
{
    return {static_cast<T>(values)...};
}

template <typename T>
void check_maths()
{
    check_like_host<T>([](T x) {
        using namespace std;
        const T big = 100 * x + 1;
        int exponent = 0, quotient = 0;
        T whole = 0;
        const T fraction = frexp(big, &exponent), rest = modf(big, &whole);
        const T left = remquo(big, T(7), &quotient);
        return all_of<T>(sin(big), cos(big), tan(x), asin(x), acos(x), atan(x), atan2(x, big),
                         sinh(x), cosh(x), tanh(x), asinh(x), acosh(big), atanh(x), exp(x), exp2(x),
                         expm1(x), log(x), log2(x), log10(x), log1p(x), logb(x), ilogb(x), sqrt(x),
                         cbrt(x), pow(big, x), pow(x, 3), hypot(x, big), erf(x), erfc(x), tgamma(x),
                         fmod(big, T(3)), remainder(big, T(3)), fdim(big, T(9)), fma(x, x, big),
                         fmin(x, T(0.25)), fmax(x, T(0.25)), copysign(x, T(-1)), nextafter(x, big),
                         floor(big), ceil(big), trunc(big), round(big), rint(big), nearbyint(big),
                         lround(big), llrint(big), ldexp(x, 3), scalbn(x, -2), fraction, exponent,
                         rest, whole, left, quotient % 8, isnan(x), isfinite(x), signbit(-x));
    });
}

} // namespace

TEST(std_maths_of_float)
{
    check_maths<float>();
}

TEST(std_maths_of_double)
{
    check_maths<double>();
}

TEST(the_c_librarys_names_work_too)
{
    check_like_host<float>([](float x) {
        float sine = 0, cosine = 0, copy = 0;
        int sign = 0;
        sincosf(x, &sine, &cosine);
        std::memcpy(&copy, &x, sizeof x);
        const char *word = x < 0.3F ? "low" : "higher";
        return all_of<float>(sine, cosine, expf(x), powf(x, x), fabsf(-x), exp10f(x),
                             lgammaf_r(x + 3, &sign), sign, abs(static_cast<int>(-64 * x)), copy,
                             std::strlen(word), std::memcmp(word, "log", 3) > 0);
    });
}

TEST(complex_numbers)
{
    check_like_host<float>([](float x) {
        const std::complex<float> z(x, 1 - x), w(2, -x);
        const std::complex<float> sum = z * w + z / w + std::exp(z) + std::log(w) + std::sqrt(z) +
                                        std::sin(z) + std::pow(z, 3) + std::polar(x, x);
        return all_of<float>(sum.real(), sum.imag(), std::abs(z), std::arg(w), std::norm(z));
    });
}

TEST(arrays_tuples_and_algorithms)
{
    check_like_host<float>([](float x) {
        const auto n = static_cast<size_t>(64 * x);
        std::array<float, 5> values{};
        values.fill(x);
        values.at(n % 5) = 2;
        std::reverse(values.begin(), values.end());
        const std::optional<float> some = n % 2 ? std::optional(x) : std::nullopt;
        const auto [least, most] = std::minmax({x, 0.25F, 0.5F});
        assert(n < 64);
        return all_of<float>(std::max_element(values.begin(), values.end()) - values.begin(),
                             some.value_or(-1), least, most, std::clamp(x, 0.1F, 0.2F),
                             std::get<1>(std::make_tuple(n, x)),
                             std::array<size_t, 2>{n, 1} == std::array<size_t, 2>{3, 1});
    });
}
