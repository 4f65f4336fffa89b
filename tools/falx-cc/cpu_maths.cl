/* The commonest maths functions for the CPU, without the tables and branches that slow libclc's down
 * in vectors. A program's calls of `name` go to `cpu_name`. Rare arguments go to the C library.
 *
 * Each series is a Chebyshev interpolant, highest power first. A constant's high part is short, so
 * that its products are exact with or without fused multiplication. */
#include "placeholders.h"
#include "series.cl"
#include "vector_forms.cl"

#define OWN static MENDED
#define LIBM(result, name, parameters)                                                             \
    __attribute__((overloadable, const)) result libm_##name parameters                             \
        __asm__(CC_LIBM #name LIBM_SUFFIX)

#define POW_LOG_SERIES 0.3407329932424559, 0.41167268734376855, 0.5770835830070087,                \
    0.9617966733682309, 2.885390081790048
#define PI_PARTS 0x1.921fb54400000p+1, 0x1.0b4611a600000p-33, 0x1.3198a2e000000p-68,               \
    0x1.b839a252049c1p-103
#define PI_REST 0x1.0b4611a626331p-33
#define MOST_ANGLE 1e6

/* An angle within a quarter turn of 0 that has the sine of x + shift * pi. */
OWN double less_half_turns(double x, double shift, bool is_for_double)
{
    const double parts[] = {PI_PARTS};
    double rounded = x * M_1_PI + shift + 0x1.8p52, n = rounded - 0x1.8p52 - shift;
    double r = x - n * parts[0];
    r = is_for_double ? r - n * parts[1] - n * parts[2] - n * parts[3] : r - n * PI_REST;
    return as_double(as_ulong(r) ^ as_ulong(rounded) << 63);
}

#define real float
#define word uint
#define FRACTION_BITS 23
#define BIAS 127
#define LIBM_SUFFIX "f"
#define ERFC_CENTRE 2.0f
#define ERFC_MOST 10.25f
#define EXP_SERIES 0.00139262504f, 0.00836323295f, 0.0416665524f, 0.166665763f, 0.5f
#define LOG_SERIES 0.295809865f, 0.399887592f, 0.666666865f
#define SIN_SERIES FLOAT_SIN_SERIES
#define ERF_SERIES 0.00471908273f, -0.026757732f, 0.112828314f, -0.376126081f, 1.12837911f
#define ERFC_SERIES -7.07219151e-05f, -0.000560407585f, -0.000706716964f, 0.00307460222f,          \
    0.00643022824f, -0.0215130653f, -0.0364354067f, 0.279472589f, -0.687160969f, 1.02158272f
#define LN2_HIGH 0.693145752f
#define LN2_LOW 1.42860677e-06f
#define LG2_HIGH 0.301025391f
#define LG2_LOW 4.60503907e-06f
LIBM(float, pow, (float, float));
LIBM(float, fmod, (float, float));
#include "cpu_reals.cl"

#define real double
#define word ulong
#define FRACTION_BITS 52
#define BIAS 1023
#define LIBM_SUFFIX ""
#define ERFC_CENTRE 4.0
#define ERFC_MOST 27.5
#define EXP_SERIES 2.09147553258932e-09, 2.5105312729622103e-08, 2.755727347871858e-07,            \
    2.755725517000089e-06, 2.480158732567746e-05, 0.0001984126987500228, 0.0013888888888883711,    \
    0.008333333333326084, 0.04166666666666667, 0.1666666666666667, 0.5
#define LOG_SERIES 0.13088034850927555, 0.13268638369266825, 0.15386244737621665,                  \
    0.18181795547521137, 0.22222222392581045, 0.28571428570799784, 0.40000000000000885,            \
    0.6666666666666666
#define SIN_SERIES 2.731428986122616e-15, -7.643969031052769e-13, 1.6058977272815506e-10,          \
    -2.5052107616384595e-08, 2.755731921915843e-06, -0.00019841269841254955,                       \
    0.008333333333333316, -0.16666666666666666
#define ERF_SERIES -1.462091340945175e-07, 1.637123442577e-06, -1.4923003368152099e-05,            \
    0.00012055286202005714, -0.0008548326510724796, 0.0052239776220169365, -0.02686617064499972,   \
    0.1128379167095487, -0.3761263890318375, 1.1283791670955126
#define ERFC_SERIES -3.2744015103629463e-09, -1.5053200120204315e-08, 1.0257167711219558e-08,      \
    1.2770365612890532e-07, -8.640569831701434e-08, -8.524844332457512e-07,                        \
    1.4310763508529521e-06, 4.699347438526199e-06, -1.8863471119694955e-05,                        \
    -3.6373673231797127e-06, 0.00017681340298725465, -0.00045505209422397325,                      \
    -0.00028095894235236437, 0.006112055560310095, -0.026370053335044292, 0.07638151491814321,     \
    -0.1740109372400729, 0.33085158787759567, -0.5408538313132358, 0.7732087022652447,             \
    -0.976548729080882, 1.095995661000491
#define LN2_HIGH 0.693147180559663
#define LN2_LOW 2.8235290563031577e-13
#define LG2_HIGH 0.30102999566383914
#define LG2_LOW 1.42050232272661e-13
LIBM(double, pow, (double, double));

OWN double split_power(double x, double *power);
OWN double upper_half(double x);

/* In two parts, of which the first is an upper half. */
OWN double2 long_logarithm(double x)
{
    double n, f = split_power(x, &n), sum = 2 + f, s = f / sum, z = s * s;
    double s_high = upper_half(s), sum_high = upper_half(sum);
    double s_low = (f - s_high * sum_high - s_high * (f - (sum_high - 2))) / sum;
    double high = n * LN2_HIGH + 2 * s_high;
    double low = (n * LN2_HIGH - high) + 2 * s_high +
                 (2 * s_low + n * LN2_LOW + s * z * SERIES(double, z, LOG_SERIES));
    double upper = upper_half(high + low);
    return (double2)(upper, (high - upper) + low);
}

#include "cpu_reals.cl"

/* The logarithm's error grows with the result's exponent, and stays in bounds up to this one. */
#define MOST_EXPONENT 128

MENDED double cpu_pow(double x, double y)
{
    if (y == 2)
        return x * x;
    double2 logarithm = long_logarithm(fabs(x));
    double y_high = upper_half(y), high = y_high * logarithm.x;
    if (!is_positive_normal(fabs(x)) | !(fabs(high) < MOST_EXPONENT))
        return libm_pow(x, y);
    return with_sign_of_power(exp_of_sum(high, (y - y_high) * logarithm.x + y * logarithm.y), x, y);
}

MENDED float cpu_pow(float x, float y)
{
    if (y == 2)
        return x * x;
    if (!(fabs(x) < INFINITY) | !(fabs(y) < INFINITY))
        return libm_pow(x, y);
    double n, f = split_power((double)fabs(x), &n), s = f / (2 + f);
    double logarithm = x == 0 ? -1e100 : s * SERIES(double, s * s, POW_LOG_SERIES) + n;
    double power = within(y * logarithm, -153.0, 129.0);
    float rounded = (float)power + 0x1.8p23f;
    return with_sign_of_power(scaled_exp((float)((power - (rounded - 0x1.8p23f)) * M_LN2), rounded), x, y);
}

/* In doubles, a quotient of up to 28 bits and its product are exact. */
MENDED float cpu_fmod(float x, float y)
{
    double quotient = __builtin_elementwise_trunc((double)x / y);
    if (!(fabs(quotient) < 0x1p28) | !(fabs(y) < INFINITY))
        return libm_fmod(x, y);
    return __builtin_elementwise_copysign((float)(x - quotient * y), x);
}
BY_PARTS(OF_TWO, float, cpu_fmod)
BY_PARTS(OF_TWO, float, cpu_pow)
BY_PARTS(OF_TWO, double, cpu_pow)

#define BOTH_PRECISIONS(name) BY_PARTS(OF_ONE, float, cpu_##name) BY_PARTS(OF_ONE, double, cpu_##name)
#define ROUGH(name, value)                                                                         \
    MENDED float cpu_##name(float x)                                                               \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    BY_PARTS(OF_ONE, float, cpu_##name)
#define ALL_FORMS(name)                                                                            \
    BOTH_PRECISIONS(name) ROUGH(native_##name, cpu_##name(x)) ROUGH(half_##name, cpu_##name(x))

BOTH_PRECISIONS(erf)
BOTH_PRECISIONS(erfc)
ALL_FORMS(exp)
ALL_FORMS(exp2)
ALL_FORMS(exp10)
ALL_FORMS(log)
ALL_FORMS(log2)
ALL_FORMS(log10)
ALL_FORMS(sin)
ALL_FORMS(cos)
ROUGH(native_tan, cpu_sin(x) / cpu_cos(x))

MENDED float cpu_native_powr(float x, float y)
{
    return cpu_exp2(y * cpu_log2(x));
}
BY_PARTS(OF_TWO, float, cpu_native_powr)
