#include "text.h"

#include <stdarg.h>

bool text_equal(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

float read_number(const char **text) {
    const char *at = *text;
    while (*at == ' ')
        at++;
    bool negative = *at == '-';
    at += negative;

    float value = 0;
    while (is_digit(*at))
        value = value * 10 + (*at++ - '0');
    if (*at == '.')
        for (float place = 0.1f; is_digit(*++at); place /= 10)
            value += place * (*at - '0');
    *text = at;
    return negative ? -value : value;
}

static char formatted[256];
static int formatted_length;

static void put(char c) {
    if (formatted_length < (int)sizeof formatted - 1)
        formatted[formatted_length++] = c;
}

static void put_digits(unsigned number) {
    if (number >= 10)
        put_digits(number / 10);
    put('0' + number % 10);
}

const char *format(const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    formatted_length = 0;
    for (; *pattern; pattern++) {
        if (*pattern != '%') {
            put(*pattern);
        } else if (*++pattern == 's') {
            for (const char *text = va_arg(values, const char *); *text; text++)
                put(*text);
        } else {
            int number = va_arg(values, int);
            if (number < 0)
                put('-');
            put_digits(number < 0 ? 0u - number : (unsigned)number);
        }
    }
    va_end(values);
    formatted[formatted_length] = 0;
    return formatted;
}
