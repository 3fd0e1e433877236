/* snprintf and its kin. */
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The text so far. All of it is counted, and as much as fits is written. */
typedef struct {
    char *text;
    size_t room, length;
} sink;

/* What stands between a `%` and its letter. A precision that is not given is negative. */
typedef struct {
    int is_left, is_alternate, pads_with_zeros, width, precision;
    const char *sign;
} style;

static void put(sink *out, char c) {
    if (out->length < out->room) out->text[out->length] = c;
    out->length++;
}

static void put_many(sink *out, char c, int count) {
    while (count-- > 0) put(out, c);
}

static void put_text(sink *out, const char *text, int length) {
    while (length-- > 0) put(out, *text++);
}

/* Writes all that precedes `length` characters, and returns how many blanks must follow them. */
static int begin_field(sink *out, const style *how, const char *prefix, int length) {
    int spare = how->width - (int)strlen(prefix) - length;
    if (!how->is_left && !how->pads_with_zeros) put_many(out, ' ', spare);
    put_text(out, prefix, strlen(prefix));
    if (!how->is_left && how->pads_with_zeros) put_many(out, '0', spare);
    return how->is_left ? spare : 0;
}

static void put_word(sink *out, style how, const char *prefix, const char *text, int length) {
    how.pads_with_zeros = 0;
    int blanks = begin_field(out, &how, prefix, length);
    put_text(out, text, length);
    put_many(out, ' ', blanks);
}

static void put_integer(sink *out, style how, char letter, uint64_t value) {
    int base = letter == 'o' ? 8 : (letter | 32) == 'x' ? 16 : 10, count = 0;
    const char *prefix = letter == 'd' || letter == 'i' ? how.sign : "";
    char digits[22];
    if (how.is_alternate && base == 16 && value) prefix = letter == 'X' ? "0X" : "0x";
    for (; value; value /= base)
        digits[count++] = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value % base];
    if (how.precision >= 0) how.pads_with_zeros = 0;
    else how.precision = 1;
    int zeros = how.precision > count ? how.precision - count : how.is_alternate && base == 8;
    int blanks = begin_field(out, &how, prefix, zeros + count);
    put_many(out, '0', zeros);
    while (count) put(out, digits[--count]);
    put_many(out, ' ', blanks);
}

/* All the digits of a float, from the last, which stands for 10^lowest. */
typedef struct {
    char digits[132];
    int count, lowest;
} decimal;

static int digit_for(const decimal *number, int power) {
    int at = power - number->lowest;
    return at >= 0 && at < number->count ? number->digits[at] : 0;
}

static int highest_power(const decimal *number) {
    return number->count ? number->lowest + number->count - 1 : 0;
}

/* Multiplies the digits from `at` up by `factor`, and adds `carry` to them. */
static void multiply_add(decimal *number, int at, int factor, int carry) {
    for (; at < number->count || carry; at++, carry /= 10) {
        if (at < number->count) carry += number->digits[at] * factor;
        else number->count++;
        number->digits[at] = carry % 10;
    }
}

static void expand(decimal *number, double size) {
    int twos, whole = frexp(size, &twos) * 0x1p24;
    number->count = number->lowest = 0;
    multiply_add(number, 0, 0, whole);
    for (twos -= 24; twos > 0; twos--) multiply_add(number, 0, 2, 0);
    for (; twos < 0; twos++, number->lowest--) multiply_add(number, 0, 5, 0);
}

/* Rounds to a multiple of 10^power, and a tie to an even one. */
static void round_to(decimal *number, int power) {
    int first = digit_for(number, power - 1), others = digit_for(number, power) & 1;
    for (int at = 0; at < power - number->lowest && at < number->count; at++) {
        if (at < power - number->lowest - 1) others |= number->digits[at];
        number->digits[at] = 0;
    }
    if (first > 5 || first == 5 && others) multiply_add(number, power - number->lowest, 1, 1);
}

static void put_float(sink *out, style how, char letter, double value) {
    const char *sign = signbit(value) ? "-" : how.sign;
    int places = how.precision < 0 ? 6 : how.precision, has_exponent = (letter | 32) == 'e';
    decimal number;
    if (!isfinite(value)) return put_word(out, how, sign, (letter & 32 ? "infnan" : "INFNAN") + 3 * isnan(value), 3);
    expand(&number, fabs(value));
    if ((letter | 32) == 'g') places -= places > 0;
    round_to(&number, ((letter | 32) == 'f' ? 0 : highest_power(&number)) - places);
    int top = highest_power(&number);
    if ((letter | 32) == 'g') {
        has_exponent = top < -4 || top > places;
        if (!has_exponent) places -= top;
        while (!how.is_alternate && places && !digit_for(&number, has_exponent * top - places)) places--;
    }
    int unit = has_exponent ? top : 0, first = top > unit ? top : unit;
    int has_point = places || how.is_alternate, size = top < 0 ? -top : top;
    int blanks = begin_field(out, &how, sign, first - unit + 1 + has_point + places + 4 * has_exponent);
    for (int power = first; power >= unit - places; power--) {
        put(out, '0' + digit_for(&number, power));
        if (power == unit && has_point) put(out, '.');
    }
    char exponent[] = {'E' | letter & 32, top < 0 ? '-' : '+', '0' + size / 10, '0' + size % 10};
    put_text(out, exponent, 4 * has_exponent);
    put_many(out, ' ', blanks);
}

static int read_count(const char **format, va_list *arguments) {
    int count = 0;
    if (**format == '*') return ++*format, va_arg(*arguments, int);
    while (isdigit(**format)) count = count * 10 + *(*format)++ - '0';
    return count;
}

static style read_style(const char **format, va_list *arguments) {
    style how = {.precision = -1, .sign = ""};
    for (;; ++*format) {
        if (**format == '-') how.is_left = 1;
        else if (**format == '#') how.is_alternate = 1;
        else if (**format == '0') how.pads_with_zeros = 1;
        else if (**format == '+') how.sign = "+";
        else if (**format != ' ') break;
        else if (!*how.sign) how.sign = " ";
    }
    how.width = read_count(format, arguments);
    if (how.width < 0) how.width = -how.width, how.is_left = 1;
    if (**format == '.') ++*format, how.precision = read_count(format, arguments);
    return how;
}

/* How many bits an integer argument has. */
static int read_size(const char **format) {
    const char *at = *format;
    *format += strspn(at, "hljztL");
    if (at[0] == 'h') return at[1] == 'h' ? 8 : 16;
    return at[0] == 'l' && at[1] == 'l' || at[0] == 'j' && sizeof(intmax_t) == 8 ? 64 : 32;
}

static void convert(sink *out, style how, int bits, char letter, va_list *arguments) {
    if (strchr("diouxX", letter)) {
        uint64_t value = bits == 64 ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned);
        value <<= 64 - bits;
        if ((letter == 'd' || letter == 'i') && value >> 63) value = -value, how.sign = "-";
        put_integer(out, how, letter, value >> 64 - bits);
    } else if (strchr("eEfFgG", letter)) {
        put_float(out, how, letter, va_arg(*arguments, double));
    } else if (letter == 'p') {
        how.is_alternate = 1;
        put_integer(out, how, 'x', va_arg(*arguments, unsigned));
    } else if (letter == 's') {
        const char *text = va_arg(*arguments, char *) ?: "(null)";
        put_word(out, how, "", text, strnlen(text, how.precision));
    } else {
        char c = letter == 'c' ? va_arg(*arguments, int) : letter;
        put_word(out, how, "", &c, 1);
    }
}

/* The others do not call vsnprintf, since a mod's own may know fewer conversions. */
static int print(char *text, size_t size, const char *format, va_list arguments) {
    sink out = {text, size};
    while (*format) {
        if (*format++ != '%') {
            put(&out, format[-1]);
            continue;
        }
        style how = read_style(&format, &arguments);
        int bits = read_size(&format);
        if (*format) convert(&out, how, bits, *format++, &arguments);
    }
    if (size) text[out.length < size ? out.length : size - 1] = 0;
    return out.length;
}

int vsnprintf(char *out, size_t size, const char *format, va_list arguments) {
    return print(out, size, format, arguments);
}

int vsprintf(char *out, const char *format, va_list arguments) {
    return print(out, -1, format, arguments);
}

int snprintf(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return print(out, size, format, arguments);
}

int sprintf(char *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return print(out, -1, format, arguments);
}
