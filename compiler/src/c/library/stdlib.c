#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
int64_t llabs(int64_t value) { return value < 0 ? -value : value; }

static unsigned random_state = 1;
void srand(unsigned seed) { random_state = seed; }
int rand(void) { return (random_state = random_state * 1664525 + 1013904223) >> 17; }

/* Passes over blanks and a sign, and returns whether that was a minus. */
static int read_sign(const char **text) {
    while (isspace(**text)) ++*text;
    return (**text == '-' || **text == '+') && *(*text)++ == '-';
}

static int digit_value(int c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

/* `most` is the largest value of the type. Whatever is out of range becomes the nearest limit. */
static uint64_t read_integer(const char *text, char **end, int base, uint64_t most, int is_signed) {
    const char *at = text;
    int is_negative = read_sign(&at), overflows = 0;
    uint64_t value = 0;
    if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && isxdigit(at[2]))
        base = 16, at += 2;
    if (base == 0) base = *at == '0' ? 8 : 10;
    most += is_signed && is_negative;
    for (int digit; (digit = digit_value(*at)) < base; text = ++at) {
        overflows |= value > (most - digit) / base;
        value = value * base + digit;
    }
    if (end) *end = (char *)text;
    return overflows ? most : is_negative ? -value : value;
}

long strtol(const char *text, char **end, int base) {
    return read_integer(text, end, base, LONG_MAX, 1);
}

unsigned long strtoul(const char *text, char **end, int base) {
    return read_integer(text, end, base, ULONG_MAX, 0);
}

int64_t strtoll(const char *text, char **end, int base) {
    return read_integer(text, end, base, INT64_MAX, 1);
}

uint64_t strtoull(const char *text, char **end, int base) {
    return read_integer(text, end, base, UINT64_MAX, 0);
}

int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }

/* digits * 10^tens. It is worked out in 64 bits, so that it is rounded as a constant would be. */
static double scaled_by_tens(uint64_t digits, int tens) {
    int twos = 0;
    if (!digits || tens < -80) return 0;
    if (tens > 40) return INFINITY;
    for (; tens > 0; tens--, digits *= 10)
        for (; digits >> 60; twos++) digits >>= 1;
    for (; tens < 0; tens++, digits = digits / 10 | (digits % 10 != 0))
        for (; !(digits >> 63); twos--) digits <<= 1;
    return ldexp(digits, twos);
}

double strtod(const char *text, char **end) {
    const char *at = text, *start = text;
    int is_negative = read_sign(&at), is_past_point = 0, tens = 0;
    uint64_t digits = 0;
    for (; isdigit(*at) || *at == '.' && !is_past_point++; at++) {
        if (*at != '.') {
            if (digits >> 59) tens++;
            else digits = digits * 10 + (*at - '0');
            tens -= is_past_point;
        }
        if (*at != '.' || text != start) text = at + 1;
    }
    if (text != start && (*text | 32) == 'e' && isdigit(text[1 + (text[1] == '-' || text[1] == '+')]))
        tens += (int)read_integer(text + 1, (char **)&text, 10, SHRT_MAX, 1);
    if (end) *end = (char *)text;
    return scaled_by_tens(digits, tens) * (is_negative ? -1 : 1);
}

float strtof(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }

typedef int comparison(const void *, const void *);

static void swap_bytes(char *a, char *b, size_t size) {
    for (char kept; size--; *b++ = kept) kept = *a, *a++ = *b;
}

static void sift_down(char *items, size_t at, size_t count, size_t size, comparison *compare) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0) child++;
        if (compare(items + at * size, items + child * size) >= 0) break;
        swap_bytes(items + at * size, items + child * size, size);
    }
}

/* Heapsort, which needs none of the module's small stack. */
void qsort(void *items, size_t count, size_t size, comparison *compare) {
    for (size_t at = count / 2; at--;) sift_down(items, at, count, size, compare);
    while (count-- > 1) {
        swap_bytes(items, (char *)items + count * size, size);
        sift_down(items, 0, count, size, compare);
    }
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare) {
    while (count) {
        char *middle = (char *)items + count / 2 * size;
        int order = compare(key, middle);
        if (order == 0) return middle;
        if (order > 0) items = middle + size, count--;
        count /= 2;
    }
    return NULL;
}

void trap_Error(const char *message);

void abort(void) { trap_Error("the module called abort"); }
void exit(int status) { trap_Error(status ? "the module exited, with a failure" : "the module exited"); }

void __assertion_failed(const char *condition, const char *file, int line) {
    char message[512];
    snprintf(message, sizeof message, "%s:%d: assertion failed: %s", file, line, condition);
    trap_Error(message);
}
