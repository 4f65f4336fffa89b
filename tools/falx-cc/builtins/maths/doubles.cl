/* The functions of doubles, which every target shares. Included after those of floats. */
#undef real
#undef word
#undef FRACTION_BITS
#undef BIAS
#undef EXP_SERIES
#undef LOG_SERIES
#undef SIN_SERIES
#undef ERF_SERIES
#undef ERFC_SERIES
#undef ATAN_SERIES
#undef TANH_SERIES
#undef SINH_SERIES
#undef ERFC_CENTRE
#undef ERFC_MOST
#undef LN2_HIGH
#undef LN2_LOW
#undef LG2_HIGH
#undef LG2_LOW

#define real double
#define word ulong
#define FRACTION_BITS 52
#define BIAS 1023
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
#define ATAN_SERIES 1.806195461861215e-05, -0.00019996189377901382, 0.0010496035084968515,         \
    -0.0034958859739163094, 0.008368931178450162, -0.015535152475414177, 0.023696731580048622,     \
    -0.031277189066996385, 0.03749486812535247, -0.04260356632601652, 0.04737749579527779,         \
    -0.052579733342841106, 0.05881506877793656, -0.06666564699289104, 0.07692298971033217,         \
    -0.09090908590891934, 0.11111111093490827, -0.14285714285384132, 0.1999999999999753,           \
    -0.3333333333333333
#define TANH_SERIES -1.833596211003942e-05, 8.154737806525365e-05, -0.0002322510406793851,         \
    0.0005880541548418729, -0.001455464802800745, 0.0035920831663434575, -0.008863232113541474,    \
    0.02186948838378093, -0.05396825396475762, 0.13333333333330197, -0.33333333333333326
#define SINH_SERIES 1.9572941063391263e-20, 8.22063524662433e-18, 2.8114572543455206e-15,          \
    7.647163731819816e-13, 1.6059043836821613e-10, 2.505210838544172e-08,                          \
    2.7557319223985893e-06, 0.0001984126984126984, 0.008333333333333333, 0.16666666666666666
#define LN2_HIGH 0.693147180559663
#define LN2_LOW 2.8235290563031577e-13
#define LG2_HIGH 0.30102999566383914
#define LG2_LOW 1.42050232272661e-13

#include "builtins/maths/elementary.cl"

#include "builtins/maths/derived.cl"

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

/* The logarithm's error grows with the result's exponent, and stays in bounds up to this one. */
#define MOST_EXPONENT 128

OVERLOAD double own_pow(double x, double y)
{
    if (y == 2)
        return x * x;
    double2 logarithm = long_logarithm(fabs(x));
    double y_high = upper_half(y), high = y_high * logarithm.x;
    if (!is_positive_normal(fabs(x)) | !(fabs(high) < MOST_EXPONENT))
        return RARE(pow)(x, y);
    return with_sign_of_power(exp_of_sum(high, (y - y_high) * logarithm.x + y * logarithm.y), x, y);
}

BY_PARTS(OF_TWO, double, own_pow)
