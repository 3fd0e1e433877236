/* Each function narrows its argument by an identity, and then sums a few terms of a series. */
#include <math.h>
#include <stdint.h>

#define SIGN_BIT 0x80000000
#define EXPONENT_BITS 0x7f800000

static uint32_t bits_of(double x) { return (union { double x; uint32_t bits; }){x}.bits; }
static double from_bits(uint32_t bits) { return (union { uint32_t bits; double x; }){bits}.x; }

/* Engines differ in how they compare a NaN, so these look at the bits. */
int isfinite(double x) { return (bits_of(x) & ~SIGN_BIT) < EXPONENT_BITS; }
int isinf(double x) { return (bits_of(x) & ~SIGN_BIT) == EXPONENT_BITS; }
int isnan(double x) { return (bits_of(x) & ~SIGN_BIT) > EXPONENT_BITS; }
int signbit(double x) { return bits_of(x) >> 31; }

double fabs(double x) { return from_bits(bits_of(x) & ~SIGN_BIT); }
double copysign(double x, double y) { return from_bits(bits_of(x) & ~SIGN_BIT | bits_of(y) & SIGN_BIT); }
double fmax(double x, double y) { return isnan(x) || !isnan(y) && y > x ? y : x; }
double fmin(double x, double y) { return isnan(x) || !isnan(y) && y < x ? y : x; }

double trunc(double x) { return isfinite(x) && fabs(x) < 0x1p23 ? copysign((int)x, x) : x; }
double floor(double x) { return x < trunc(x) ? trunc(x) - 1 : trunc(x); }
double ceil(double x) { return x > trunc(x) ? trunc(x) + 1 : trunc(x); }
double round(double x) { return isfinite(x) ? trunc(x) + trunc(2 * (x - trunc(x))) : x; }
long lround(double x) { return round(x); }

double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - *whole, x);
}

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (!isfinite(x) || x == 0) return x;
    if (fabs(x) < 0x1p-126) x *= 0x1p24, *exponent = -24;
    *exponent += (int)(bits_of(x) >> 23 & 0xff) - 126;
    return from_bits(bits_of(x) & ~EXPONENT_BITS | 126 << 23);
}

double ldexp(double x, int exponent) {
    exponent = exponent > 300 ? 300 : exponent < -300 ? -300 : exponent;
    for (; exponent > 100; exponent -= 100) x *= 0x1p100;
    for (; exponent < -100; exponent += 100) x *= 0x1p-100;
    return x * from_bits(127 + exponent << 23);
}

double fmod(double x, double y) {
    double rest = fabs(x), step = fabs(y);
    if (!isfinite(x) || isnan(y) || y == 0) return NAN;
    while (step * 2 <= rest) step *= 2;
    for (; rest >= fabs(y); step /= 2)
        if (rest >= step) rest -= step;
    return copysign(rest, x);
}

/* Bit by bit, so that it is rounded as a processor's is. */
double sqrt(double x) {
    int exponent;
    uint32_t root = 0;
    if (isnan(x) || x < 0) return NAN;
    if (isinf(x) || x == 0) return x;
    uint64_t square = (uint32_t)(frexp(x, &exponent) * 0x1p24);
    square <<= 26 - (exponent & 1);
    for (uint32_t bit = 1 << 24; bit; bit >>= 1)
        if ((uint64_t)(root | bit) * (root | bit) <= square) root |= bit;
    return ldexp(root + 1 >> 1, (exponent + 1 >> 1) - 24);
}

double hypot(double x, double y) {
    int exponent;
    frexp(fmax(fabs(x), fabs(y)), &exponent);
    x = ldexp(x, -exponent), y = ldexp(y, -exponent);
    return ldexp(sqrt(x * x + y * y), exponent);
}

/* The sine of x plus so many right angles. */
static double sine(double x, int quarters) {
    if (!isfinite(x)) return NAN;
    if (fabs(x) > 0x1p16) x = fmod(x, 2 * M_PI);
    int turns = lround(x / M_PI_2);
    /* A right angle in parts so short that their multiples are exact. */
    x = x - turns * 0x1.92p0 - turns * 0x1.fbp-12 - turns * 0x1.51p-22 - turns * 0x1.0b4612p-34;
    int is_cosine = turns + quarters & 1;
    double sum = 1;
    for (int n = 11 - is_cosine; n > 1; n -= 2) sum = 1 - sum * x * x / (n * (n - 1));
    return (is_cosine ? sum : sum * x) * (turns + quarters & 2 ? -1 : 1);
}

double sin(double x) { return sine(x, 0); }
double cos(double x) { return sine(x, 1); }
double tan(double x) { return sine(x, 0) / sine(x, 1); }

/* x + x * ratio / 3 + x * ratio^2 / 5 + ... */
static double odd_series(double x, double ratio) {
    double sum = 0;
    for (int n = 19; n > 1; n -= 2) sum = (sum + 1.0 / n) * ratio;
    return x + x * sum;
}

double atan(double x) {
    double size = fabs(x), known = 0;
    if (isnan(x)) return x;
    if (size > M_SQRT2 + 1) known = M_PI_2, size = -1 / size;
    else if (size > M_SQRT2 - 1) known = M_PI_4, size = (size - 1) / (size + 1);
    return copysign(known + odd_series(size, -size * size), x);
}

double atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    double angle = y == 0 ? 0 : isinf(x) && isinf(y) ? M_PI_4 : atan(fabs(y / x));
    return copysign(signbit(x) ? M_PI - angle : angle, y);
}

double asin(double x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
double acos(double x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

#define LN2_HIGH 0x1.62e4p-1
#define LN2_LOW (M_LN2 - LN2_HIGH)

/* e^x - 1, for x up to about 1. */
static double exp_series(double x) {
    double sum = 0;
    for (int n = 11; n > 0; n--) sum = (1 + sum) * x / n;
    return sum;
}

double exp(double x) {
    if (isnan(x)) return x;
    x = fmax(-200, fmin(x, 200));
    int twos = lround(x / M_LN2);
    return ldexp(1 + exp_series(x - twos * LN2_HIGH - twos * LN2_LOW), twos);
}

double exp2(double x) {
    if (isnan(x)) return x;
    x = fmax(-300, fmin(x, 300));
    return ldexp(1 + exp_series((x - round(x)) * M_LN2), lround(x));
}

double sinh(double x) {
    return (fabs(x) < 1 ? exp_series(x) - exp_series(-x) : exp(x) - exp(-x)) / 2;
}

double cosh(double x) { return (exp(x) + exp(-x)) / 2; }
double tanh(double x) { return isnan(x) ? x : fabs(x) > 10 ? copysign(1, x) : sinh(x) / cosh(x); }

/* The logarithm of what is left of x when the nearest power of two is taken out. */
static double log_of_rest(double x, int *twos) {
    x = frexp(x, twos);
    if (isnan(x) || x < 0) return NAN;
    if (isinf(x) || x == 0) return x == 0 ? -INFINITY : x;
    if (x < M_SQRT2 / 2) x *= 2, --*twos;
    x = (x - 1) / (x + 1);
    return 2 * odd_series(x, x * x);
}

double log(double x) {
    int twos;
    x = log_of_rest(x, &twos);
    return x + twos * LN2_LOW + twos * LN2_HIGH;
}

double log2(double x) {
    int twos;
    x = log_of_rest(x, &twos);
    return x / M_LN2 + twos;
}

double log10(double x) {
    double near = log(x) / M_LN10;
    /* So that (int)log10(1000) is 3. */
    return isfinite(near) && pow(10, round(near)) == x ? round(near) : near;
}

double pow(double x, double y) {
    if (!isnan(y) && y == 0 || !isnan(x) && x == 1) return 1;
    if (isnan(x) || isnan(y) || x < 0 && y != trunc(y)) return NAN;
    if (y != trunc(y) || fabs(y) > 64)
        return exp2(y * log2(fabs(x))) * (signbit(x) && isfinite(y) && fabs(fmod(y, 2)) == 1 ? -1 : 1);
    /* Small whole powers are exact wherever they can be. */
    double result = 1;
    for (int n = fabs(y); n; n >>= 1, x *= x)
        if (n & 1) result *= x;
    return y < 0 ? 1 / result : result;
}

double cbrt(double x) {
    if (!isfinite(x) || x == 0) return x;
    double root = copysign(exp2(log2(fabs(x)) / 3), x);
    return root - (root - x / (root * root)) / 3;
}
